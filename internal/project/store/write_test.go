package store

import "testing"

func TestWriteLeavesANewerDocumentUntouched(t *testing.T) {
	d := holding(t, newer)
	if err := d.Write(1); err == nil || !holds(d.Path, newer) {
		t.Errorf("Write replaced a newer document: %v", err)
	}
}
