package store

import (
	"os"
	"testing"
	"testing/synctest"
	"time"
)

// The other host's lock does not reach this one, so all that shows of it is its claim.
func TestUpdateWaitsForAnotherHost(t *testing.T) {
	d := holding(t, `{"version":2,"data":1}`)
	synctest.Test(t, func(t *testing.T) {
		if err := os.WriteFile(d.Path+".claim", []byte("another host"), 0o600); err != nil {
			t.Fatal(err)
		}
		done := make(chan error, 1)
		go func() { done <- d.Update(func(count *int) { *count += 10 }) }()
		synctest.Wait()
		if err := d.write(2); err != nil {
			t.Error(err)
		}
		if err := os.Remove(d.Path + ".claim"); err != nil {
			t.Error(err)
		}
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	if count, err := d.Read(); count != 12 || err != nil {
		t.Errorf("the count is %d (%v), want both updates in it", count, err)
	}
}

func TestUpdateTakesOverADeadClaim(t *testing.T) {
	host, _ := os.Hostname()
	for holder, made := range map[string]time.Time{host: time.Now(), "another host": time.Now().Add(-time.Hour)} {
		d := holding(t, `{"version":2,"data":1}`)
		if err := os.WriteFile(d.Path+".claim", []byte(holder), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(d.Path+".claim", made, made); err != nil {
			t.Fatal(err)
		}
		if err := d.Update(func(count *int) { *count++ }); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(d.Path + ".claim"); err == nil {
			t.Errorf("the claim of %s is still there", holder)
		}
	}
}
