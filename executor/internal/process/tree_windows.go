package process

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object. Windows ends its processes when the handle closes, even if this process is killed.
type tree windows.Handle

func start(cmd *exec.Cmd) (tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	if err := tree(job).adopt(cmd); err != nil {
		tree(job).close()
		return 0, err
	}
	return tree(job), nil
}

func (t tree) adopt(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(windows.Handle(t), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	// Ctrl-C goes to this process alone, which then ends the job.
	cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) { // It has a handle until it is waited for.
		err = windows.AssignProcessToJobObject(windows.Handle(t), windows.Handle(process))
	})
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

func (t tree) kill()  { _ = windows.TerminateJobObject(windows.Handle(t), 1) }
func (t tree) close() { _ = windows.CloseHandle(windows.Handle(t)) }
