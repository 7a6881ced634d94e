package event

import (
	"reflect"
	"testing"
)

func FuzzDecodeTakesOnlyWholeLines(f *testing.F) {
	for name := range decoders {
		f.Add([]byte(`{"event":"` + name + `","us":5}`))
	}
	f.Add([]byte(`{"event":"coverage","us":5,"file":"A.php","answer":{"lines":[1,2]}}`))
	f.Add([]byte(`{"event":"unknown","us":5}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		e, ok := Decode(line)
		if ok != (e != nil) {
			t.Fatalf("got %v and %v", e, ok)
		}
		if !ok || line[len(line)-1] != '}' {
			return
		}
		if _, ok := Decode(line[:len(line)-1]); ok {
			t.Fatalf("%s was taken without its last byte", line)
		}
	})
}

func FuzzDecodeQuicklyAgreesWithDecode(f *testing.F) {
	f.Add([]byte(`{"event":"plan","us":5,"tests":[{"file":"A.php","id":"A::a#\u00e9\ud83d\ude00","name":"a \"b\"\u0000","class":"T\\A","line":3}],"seed":null}`))
	f.Add([]byte(`{"event":"plan","us":5,"tests":[],"seed":-7}`))
	f.Add([]byte(`{"event":"start","us":5,"test":1,"printed":2,"pattern":"/^A::a\\#1$/"}`))
	f.Add([]byte(`{"event":"finish","us":5,"test":1,"assertions":3,"printed":2}`))
	f.Add([]byte(`{"event":"finish","us":5,"test":1}{"event":"done"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		agree[Plan](t, line)
		agree[Start](t, line)
		agree[Finish](t, line)
	})
}

func agree[E Event](t *testing.T, line []byte) {
	t.Helper()
	got, _ := decodeQuickly[E](line)
	if want, _ := decode[E](line); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gave %+v, want %+v", line, got, want)
	}
}
