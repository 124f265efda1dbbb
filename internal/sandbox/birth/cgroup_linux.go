package birth

import (
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// MountPoint holds the v2 hierarchy, or a directory for each v1 controller.
	MountPoint  = "/sys/fs/cgroup"
	groupPrefix = "skilleffect-job-"
)

// Own returns the cgroup in which this process's memory is accounted.
func Own() (Cgroup, error) {
	text, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return Cgroup{}, err
	}
	own, name := Cgroup{Mount: MountPoint}, ""
	for line := range strings.Lines(string(text)) {
		switch fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			own, name = Cgroup{V1: true, Mount: MountPoint + "/memory"}, fields[2]
		case fields[1] == "" && !own.V1:
			name = fields[2]
		}
	}
	own.Dir = path.Join(own.Mount, path.Clean("/"+name))
	if _, err := os.Stat(own.Dir); err == nil && !strings.Contains(name, "/..") {
		return own, nil
	}
	// A container without a cgroup namespace has its own cgroup mounted as the root.
	if own.Dir = own.Mount; !slices.Contains(ReadWords(own.Dir, "cgroup.procs"), strconv.Itoa(os.Getpid())) {
		return Cgroup{}, errors.New("this process's cgroup " + name + " is not under " + own.Mount)
	}
	return own, nil
}

// Writable fails unless this process may make cgroups below c and start children in them.
func (c Cgroup) Writable() error {
	members := c.Dir + "/cgroup.procs"
	if c.V1 {
		members = c.Dir + "/tasks"
	}
	for _, name := range []string{c.Dir, members} {
		if err := unix.Access(name, unix.W_OK); err != nil {
			return &os.PathError{Op: "write", Path: name, Err: err}
		}
	}
	return nil
}

func likelyParent() Cgroup {
	own, err := Own()
	if err != nil || own.Writable() != nil || !own.V1 && !slices.Contains(ReadWords(own.Dir, "cgroup.subtree_control"), "memory") {
		return Cgroup{}
	}
	return own
}

// making is held from a group's creation until it is locked, and guards made.
var (
	making sync.Mutex
	made   int
)

func makeGroup(parent Cgroup) (*os.File, error) {
	if parent.Dir == "" {
		return nil, nil
	}
	return parent.MakeGroup()
}

// MakeGroup makes a cgroup below c, and returns its directory, locked.
func (c Cgroup) MakeGroup() (*os.File, error) {
	making.Lock()
	defer making.Unlock()
	for {
		made++
		dir := c.Dir + "/" + groupPrefix + strconv.Itoa(os.Getpid()) + "-" + strconv.Itoa(made)
		if err := os.Mkdir(dir, 0o755); errors.Is(err, os.ErrExist) {
			continue // left by a dead process with our id
		} else if err != nil {
			return nil, err
		}
		held, err := claim(dir)
		if err != nil {
			_ = unix.Rmdir(dir)
		}
		return held, err
	}
}

// claim opens a group's directory and locks it for as long as it stays open.
func claim(dir string) (*os.File, error) {
	fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: dir, Err: err}
	}
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		unix.Close(fd)
		return nil, &os.PathError{Op: "lock", Path: dir, Err: err}
	}
	return os.NewFile(uintptr(fd), dir), nil
}

// Sweep removes the groups that killed workers left below c. The process id in a
// name protects a group that is not locked yet; the lock protects one whose
// worker lives in another namespace of process ids.
func (c Cgroup) Sweep() {
	making.Lock()
	defer making.Unlock()
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), groupPrefix)
		owner, _, _ := strings.Cut(rest, "-")
		pid, err := strconv.Atoi(owner)
		// A container's worker has the same id after every restart.
		if !ours || err != nil || pid != os.Getpid() && !errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			continue
		}
		if held, err := claim(c.Dir + "/" + entry.Name()); err == nil {
			_ = RemoveGroup(held)
		}
	}
}

// ReadWords returns the words of a cgroup's file, or none if it cannot be read.
func ReadWords(dir, name string) []string {
	text, _ := os.ReadFile(dir + "/" + name)
	return strings.Fields(string(text))
}

// WriteSetting writes to a cgroup's file.
func WriteSetting(dir, name, value string) error {
	file, err := os.OpenFile(dir+"/"+name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return errors.Join(err, file.Close())
}
