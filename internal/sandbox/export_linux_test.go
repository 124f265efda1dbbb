package sandbox

// Dir is the directory of the process's cgroup.
func (p *Process) Dir() string { return p.child.Group.Name() }

// Pid is the id of the process.
func (p *Process) Pid() int { return p.child.Pid }
