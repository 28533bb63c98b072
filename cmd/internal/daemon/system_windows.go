package daemon

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives the daemon no console, and a group of its own that Ctrl-C does not reach.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
}

// restrict lets only the user open the socket, whatever its folder hands down.
func restrict(socket string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(socket, windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
}

// isOwnSocket has nothing to check: a temporary folder is in the user's own profile.
func isOwnSocket(fs.FileInfo) bool { return true }
