//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// tree is a process group, known by its leader.
type tree int

func start(cmd *exec.Cmd) (tree, error) {
	cmd.SysProcAttr = groupLeader()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return tree(cmd.Process.Pid), nil
}

// kill ends the group, and the descendants that have left it for groups of their own.
// The signals' errors say only that a process has already gone.
func (t tree) kill() {
	_ = syscall.Kill(-int(t), syscall.SIGSTOP) // The family must not grow while it is listed.
	children := childrenByParent()
	family := []int{int(t)}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	for _, pid := range family {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// close ends whatever has outlived the leader.
func (t tree) close() { _ = syscall.Kill(-int(t), syscall.SIGKILL) }
