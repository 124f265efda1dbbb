package birth

import (
	"bytes"
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

const (
	// MountPoint holds the v2 hierarchy, or a directory for each v1 controller.
	MountPoint  = "/sys/fs/cgroup"
	groupPrefix = "skilleffect-job-"
	writeAccess = 2 // W_OK
)

// Own returns the cgroup in which this process's memory is accounted.
func Own() (Cgroup, error) {
	text, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return Cgroup{}, err
	}
	own, name := Cgroup{Mount: MountPoint}, ""
	for line := range bytes.Lines(text) {
		switch fields := bytes.SplitN(bytes.TrimSuffix(line, []byte("\n")), []byte(":"), 3); {
		case len(fields) < 3:
		case bytes.Contains([]byte(","+string(fields[1])+","), []byte(",memory,")):
			own, name = Cgroup{V1: true, Mount: MountPoint + "/memory"}, string(fields[2])
		case len(fields[1]) == 0 && !own.V1:
			name = string(fields[2])
		}
	}
	own.Dir = path.Join(own.Mount, path.Clean("/"+name))
	if _, err := os.Stat(own.Dir); err == nil && !bytes.Contains([]byte(name), []byte("/..")) {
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
		if err := syscall.Access(name, writeAccess); err != nil {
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
			_ = syscall.Rmdir(dir)
		}
		return held, err
	}
}

// claim opens a group's directory and locks it for as long as it stays open.
func claim(dir string) (*os.File, error) {
	fd, err := syscall.Open(dir, syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: dir, Err: err}
	}
	if err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		syscall.Close(fd)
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
		rest, ours := bytes.CutPrefix([]byte(entry.Name()), []byte(groupPrefix))
		owner, _, _ := bytes.Cut(rest, []byte("-"))
		pid, err := strconv.Atoi(string(owner))
		// A container's worker has the same id after every restart.
		if !ours || err != nil || pid != os.Getpid() && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			continue
		}
		if held, err := claim(c.Dir + "/" + entry.Name()); err == nil {
			_ = RemoveGroup(held)
		}
	}
}

// ReadWords returns the words of a cgroup's file, or none if it cannot be read.
func ReadWords(dir, name string) (words []string) {
	text, _ := os.ReadFile(dir + "/" + name)
	for word := range bytes.FieldsSeq(text) {
		words = append(words, string(word))
	}
	return words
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
