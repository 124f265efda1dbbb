package sandbox

// Sweep removes the cgroups that killed workers left beside this host's. Open
// does too, but cannot remove one whose process is still dying.
func (h *Host) Sweep() {
	if parent := h.groups.parent(); parent.Dir != "" {
		parent.Sweep()
	}
}
