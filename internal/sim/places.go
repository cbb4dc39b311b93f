package sim

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// placeID is an index in a kernel's places. It is small, because every record of an access has one.
type placeID uint16

const placeBits = 14

// places are the lines that a kernel's instructions come from.
type places struct {
	all     []Place
	ids     map[Place]placeID
	toolkit []string
	isUsers map[string]bool // by file
}

// toolkitHeader matches the headers of CUDA's toolkit in the usual layouts, and those that NVRTC has built in.
var toolkitHeader = regexp.MustCompile(`(?i)/targets/[^/]+/include/|/cuda(-[\d.]+|/v[\d.]+)?/include/` +
	`|/nvidia/[^/]+/include/|^/usr/include/|(^|/)__nv_\w+\.h$|(^|/)(cooperative_groups|cuda/std)/`)

// slashed returns a path in one spelling, whichever system the PTX was compiled on.
func slashed(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

func (p *places) users(file string) bool {
	users, known := p.isUsers[file]
	if !known {
		clean := slashed(file)
		holds := func(folder string) bool {
			return strings.HasPrefix(clean, slashed(folder)+"/")
		}
		users = file != "" && !toolkitHeader.MatchString(clean) && !slices.ContainsFunc(p.toolkit, holds)
		p.isUsers[file] = users
	}
	return users
}

// longestInlining bounds the search for the user's line.
const longestInlining = 200

// usersPosition returns the innermost position in a file of the user's, or else the outermost one.
func (p *places) usersPosition(position *ptx.Position) *ptx.Position {
	for range longestInlining {
		if position == nil || position.InlinedAt == nil || position.Line > 0 && p.users(position.File) {
			break
		}
		position = position.InlinedAt
	}
	return position
}

// of returns the place of an instruction. One that belongs to no one line takes that of the instruction before it.
func (p *places) of(in *ptx.Instruction, before Place) Place {
	position := p.usersPosition(in.Source)
	switch {
	case position != nil && position.Line > 0:
		return Place{File: position.File, Line: position.Line}
	case position != nil && before.File != "":
		return before
	}
	return Place{Line: in.Line}
}

// id returns a place's index, or false if there are too many.
func (p *places) id(place Place) (placeID, bool) {
	id, known := p.ids[place]
	if known || len(p.all) == 1<<placeBits {
		return id, known
	}
	id = placeID(len(p.all))
	p.all = append(p.all, place)
	p.ids[place] = id
	p.users(place.File)
	return id, true
}

// placeOf returns where the user's source has an instruction that a frame runs. If the function is a toolkit's, that is
// the call of it.
func (k *Kernel) placeOf(f *frame, in *instruction) placeID {
	place := in.place
	for ; f.caller != nil && !k.places.isUsers[k.places.all[place].File]; f = f.caller {
		place = f.call.place
	}
	return place
}
