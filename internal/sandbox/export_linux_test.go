package sandbox

// What the tests of package sandbox_test look at.
var (
	Claim     = claim
	RunOfCPUs = runOfCPUs
	Sweep     = sweep
)

// Dir is the directory of a process's cgroup.
func (p *Process) Dir() string {
	if g, ok := p.group.(*v1Group); ok {
		return g.dir.Name()
	}
	return p.group.(*v2Group).dir.Name()
}

// Pid is the id of the process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }
