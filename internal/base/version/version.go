// Package version names this build.
package version

import (
	"runtime/debug"
	"sync"
)

// commit is set by the Makefile, for builds in which Go stamps no version.
var commit string

// String returns the module's version or, for a build from a checkout, its commit.
var String = sync.OnceValue(func() string {
	if commit != "" {
		return commit
	}
	const module = "github.com/twinbench/twinbench"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
})
