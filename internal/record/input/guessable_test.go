package input

import (
	"slices"
	"testing"
)

func TestOnlyShortSecretsAreGuessable(t *testing.T) {
	found := Guessable(DotenvPairs([]byte(`
		DB_PASSWORD=4711 # a comment
		export DOOR_PIN="12 34"
		DB_URL=mysql://shop:abc@localhost/shop
		APP_URL=http://localhost
		APP_KEY=base64:YS1maXhlZC1rZXktdGhhdC1vbmx5LXRlc3RzLXVzZSE=
		REDIS_PASSWORD=null
		MAIL_PASSWORD=
		VITE_PUSHER_KEY="${PUSHER_KEY}"
		KEYBOARD=us`)))
	want := []Secret{{"DB_PASSWORD", "4711"}, {"DOOR_PIN", "12 34"}, {"DB_URL", "mysql://shop:abc@localhost/shop"}}
	if !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}

func TestASecretIsSpelledOnlyWithItsNameAndWholeValue(t *testing.T) {
	for text, want := range map[string]bool{
		"DB_PASSWORD=root":                        true,
		"  DB_PASSWORD: 'root'\n":                 true,
		`<env name="DB_PASSWORD" value="root"/>`:  true,
		"DB_PASSWORD=rooted":                      false,
		"DB_USERNAME=root\nDB_PASSWORD=":          false,
		"DB_PASSWORD: ${{ secrets.DB_PASSWORD }}": false,
	} {
		if (Secret{"DB_PASSWORD", "root"}).SpelledIn([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
