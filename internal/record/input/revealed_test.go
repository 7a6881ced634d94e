package input

import (
	"os"
	"path/filepath"
	"testing"

	"probe/internal/base/environ"
	"probe/internal/project"
)

func TestAValueInANameIsFound(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for file, text := range map[string]string{
		".env":                 "APP_URL=https://staging.corp.example\nDOOR_PIN=4711\nDB_PASSWORD=root\nPUBLIC_HOST=shop.example.test\nTEST_HOST=tests.example.test\n",
		".env.example":         "PUBLIC_HOST=shop.example.test\n",
		".env.testing.example": "TEST_HOST=tests.example.test\n",
		".env.example.bak":     "APP_URL=https://staging.corp.example\n",
	} {
		if err := os.WriteFile(filepath.Join(root, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := environ.Env{"GITHUB_TOKEN=ghs_a/long token", "GITHUB_WORKSPACE=/builds/team/shop", "DB_CONNECTION=sqlite", "TENANT=BigCustomerLtd"}
	private := Sources{
		Project: project.Project{Root: root}, Env: env, IsDisposable: func(file string) bool { return file == ".env" },
		Tracked: func() map[string]bool { return map[string]bool{".env.example": true, ".env.testing.example": true} },
		Committed: func(file string) []byte {
			text, _ := os.ReadFile(filepath.Join(root, file))
			return text
		},
	}.PrivateValues()
	for key, want := range map[Key]string{
		Request.Of("GET staging.corp.example /"):          "APP_URL",
		Request.Of("GET localhost /door/4711"):            "DOOR_PIN",
		Request.Of("GET localhost /ghs_a%2Flong%20token"): "GITHUB_TOKEN",
		Request.Of("GET bigcustomerltd.test /"):           "TENANT",
		Request.Of("GET shop.example.test /"):             "",
		Request.Of("GET tests.example.test /"):            "",
		Exists.Of("/builds/team/shop/x"):                  "",
		Config.Of("database.connections.sqlite"):          "",
		Config.Of("filesystems.disks.local.root"):         "",
	} {
		if got := RevealedBy(key, "", private); got != want {
			t.Errorf("%s reveals %q, want %q", key, got, want)
		}
	}
	for value, want := range map[string]string{`0b06 {"--database":"BigCustomerLtd"}`: "TENANT", "0b06471165584b6f": ""} {
		if got := RevealedBy(Table.Of("users"), value, private); got != want {
			t.Errorf("the value %s reveals %q, want %q", value, got, want)
		}
	}
}
