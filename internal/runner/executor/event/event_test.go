package event

import "testing"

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
