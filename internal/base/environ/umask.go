package environ

import "syscall"

// Umask reads this process's umask. Nothing may be creating files meanwhile.
func Umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}
