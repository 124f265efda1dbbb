package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/advice"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const seeReference = "docs/reference.md lists what is supported"

func memberNames(namespace *vm.Namespace) (names []string) {
	if namespace != nil {
		for _, member := range namespace.Members() {
			names = append(names, member.Name)
		}
	}
	return names
}

// nearest is the hint for a name that is not among the supported ones.
func nearest(name string, supported []string) string {
	if hint := advice.ForName(name); hint != "" {
		return hint
	}
	if i := advice.Nearest(name, supported); i >= 0 {
		return "the nearest supported name is " + supported[i] + ", and " + seeReference
	}
	return seeReference
}

// refuseCall reports arguments that do not fit a member: every keyword that it lacks, or else the first misfit.
func (a *analysis) refuseCall(m *vm.Builtin, args *arguments, misfit error) {
	signature, form := m.Signature(), "the supported form is "+m.String()+"("+m.Params+")"
	var keywords []string
	for _, param := range signature.Params[signature.PositionalOnly:] {
		keywords = append(keywords, param.Name)
	}
	for _, name := range args.names {
		if signature.Keywords || slices.Contains(keywords, name) {
			continue
		}
		hint := form
		if i := advice.Nearest(name, keywords); i >= 0 {
			hint = "the nearest supported keyword is " + keywords[i] + ", and " + form
		}
		a.abstain(args.pos, job.CodeUnsupported, hint, "%s() is not supported with the keyword %q", m, name)
		misfit = nil
	}
	if misfit != nil {
		a.abstain(args.pos, job.CodeUnsupported, form, "%s() %v", m, misfit)
	}
}
