package main

import (
	"errors"
	"os"
	"path/filepath"
)

// dropLaravelCaches removes what a test that runs `artisan optimize` leaves behind. Laravel would go on using that,
// so a later plain run would not test the commit's own config, routes and listeners.
func dropLaravelCaches(root string) (err error) {
	for _, name := range []string{"config.php", "events.php", "routes-v7.php"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(root, "bootstrap", "cache", name)))
	}
	return err
}
