package worker

import "testing"

func TestOnlyCodeThatMayRunHandlesErrors(t *testing.T) {
	for source, want := range map[string]bool{
		`<?php $this->withoutDeprecationHandling();`:                true,
		`<?php \set_error_handler($handler);`:                       true,
		`<?php call_user_func('set_error_handler', $handler);`:      true,
		`<?php /** @expectDeprecation */ function test() {}`:        true,
		`<?php // Strict. ?><?php set_error_handler($handler);`:     true,
		`<?php $url = 'a://b'; set_error_handler($handler);`:        true,
		"<?php // $this->withoutDeprecationHandling();\n$strict=0;": false,
		`<?php /* set_error_handler($handler); */`:                  false,
		`<?php echo 'nothing';`:                                     false,
	} {
		if got := handlesErrors([]byte(source)); got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}
