package view

import "probe/internal/tool"

// StoreKey shows a new key for a team's store, and where each half goes.
func StoreKey() tool.View {
	return ofPassed(func(p page, v struct{ Public, Secret string }) {
		p.Printf("Commit this in probe.yaml:\n\nstore:\n  writers: [ci=%s]\n\n", v.Public)
		p.Printf("Give this secret only to the CI jobs of trusted branches:\n\nPROBE_STORE_KEY=%s\n", v.Secret)
	})
}
