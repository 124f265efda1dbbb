//go:build linux

// Guest is process 1 of the machine that .ci/cgroup-v2 boots. It runs each test
// binary on the disk as the only process of a delegated cgroup, without root.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const nobody = 65534

func main() {
	if err := run(); err != nil {
		fmt.Println("guest: failed:", err)
	} else {
		fmt.Println("guest: passed")
	}
	_ = syscall.Reboot(syscall.LINUX_REBOOT_CMD_POWER_OFF)
}

func run() error {
	for _, m := range [][3]string{
		{"proc", "/proc", "proc"}, {"sysfs", "/sys", "sysfs"}, {"devtmpfs", "/dev", "devtmpfs"},
		{"cgroup2", "/sys/fs/cgroup", "cgroup2"}, {"tmpfs", "/dev/shm", "tmpfs"}, {"/dev/nvme0n1", "/disk", "ext4"},
	} {
		if err := mount(m[0], m[1], m[2]); err != nil {
			return fmt.Errorf("mount %s: %w", m[1], err)
		}
	}
	err := errors.Join(os.Chmod("/disk", 0o777), os.WriteFile("/sys/fs/cgroup/cgroup.subtree_control", []byte("+memory"), 0))
	tests, _ := filepath.Glob("/disk/*.test")
	if len(tests) == 0 {
		return errors.New("the disk has no tests")
	}
	for _, test := range tests {
		err = errors.Join(err, runDelegated(test))
	}
	return err
}

// mount waits for a disk that the kernel is still probing.
func mount(source, target, kind string) (err error) {
	for range 100 {
		if err = errors.Join(os.MkdirAll(target, 0o755), syscall.Mount(source, target, kind, 0, "")); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

func runDelegated(test string) error {
	group := "/sys/fs/cgroup/" + filepath.Base(test)
	err := os.Mkdir(group, 0o755)
	for _, name := range []string{".", "cgroup.procs", "cgroup.subtree_control", "cgroup.threads"} {
		err = errors.Join(err, os.Chown(filepath.Join(group, name), nobody, nobody))
	}
	dir, openErr := os.Open(group)
	if err = errors.Join(err, openErr); err != nil {
		return err
	}
	defer dir.Close()
	command := exec.Command(test, "-test.v", "-test.short")
	command.Dir, command.Stdout, command.Stderr = "/disk", os.Stdout, os.Stderr
	command.Env = []string{"SKILLEFFECT_TEST_CGROUP=cgroup-v2", "TMPDIR=/disk"}
	command.SysProcAttr = &syscall.SysProcAttr{
		UseCgroupFD: true, CgroupFD: int(dir.Fd()), Credential: &syscall.Credential{Uid: nobody, Gid: nobody},
	}
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", test, err)
	}
	if enabled, _ := os.ReadFile(group + "/cgroup.subtree_control"); strings.TrimSpace(string(enabled)) != "" {
		return fmt.Errorf("%s left controllers enabled: %s", test, enabled)
	}
	return os.Remove(group) // fails if the test left a cgroup behind
}
