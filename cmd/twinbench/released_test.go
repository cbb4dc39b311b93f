package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// The released flags, as NAME:TYPE, in groups that commands share.
const (
	releasedCaseFlags = " size:stringArray local:stringArray block:stringArray variant:stringSlice param:stringArray" +
		" backend:stringSlice device:stringSlice math:string timeout:duration seed:uint64 memory:string"
	releasedTimingFlags = " cache:string precision:string budget:duration samples:int"
	releasedRunFlags    = releasedCaseFlags + releasedTimingFlags +
		" shard:string save:string out:string resume:bool force:bool"
)

// releasedCommands is each command that has been released, with its flags, hidden ones too. Nothing may leave it.
var releasedCommands = map[string]string{
	"":           "version:bool",
	"devices":    "json:bool",
	"list":       "",
	"run":        releasedRunFlags,
	"check":      releasedRunFlags + " no-checkers:bool",
	"tune":       releasedRunFlags + " strategy:string evals:int time-limit:duration t4:string replay:string",
	"init":       "force:bool kernel:string out:string",
	"explain":    releasedCaseFlags + releasedTimingFlags + " save-ptx:string",
	"show":       releasedCaseFlags + " out:string",
	"report":     "out:string plots:string plot-format:string force:bool",
	"compare":    "threshold:string",
	"merge":      "force:bool out:string",
	"doctor":     "",
	"man":        "",
	"help":       "",
	"completion": "",
}

func TestEveryReleasedCommandAndFlagExists(t *testing.T) {
	root := newRoot()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	for name, flags := range releasedCommands {
		cmd, unread, err := root.Find(strings.Fields(name))
		if err != nil || len(unread) > 0 {
			t.Errorf("the command %q is gone", name)
			continue
		}
		for entry := range strings.FieldsSeq(flags) {
			flag, want, _ := strings.Cut(entry, ":")
			if got := flagType(cmd.Flags(), flag); got != want {
				t.Errorf("twinbench %s --%s is %s, and was released as %s", name, flag, got, want)
			}
		}
	}
}

func flagType(flags *pflag.FlagSet, name string) string {
	flag := flags.Lookup(name)
	if flag == nil {
		return "gone"
	}
	return flag.Value.Type()
}
