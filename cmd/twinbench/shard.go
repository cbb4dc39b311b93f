package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/twinbench/twinbench/bench"
)

// parseShard reads --shard: I/N, or auto for a task of a Slurm job array.
func parseShard(text string) (bench.Shard, error) {
	if text == "" {
		return bench.Shard{}, nil
	} else if text != "auto" {
		return bench.ParseShard(text)
	}
	number := func(name string) int {
		n, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_" + name))
		if err != nil {
			return -1
		}
		return n
	}
	id, count, first, last := number("ID"), number("COUNT"), max(number("MIN"), 0), number("MAX")
	step := max(number("STEP"), 1)
	switch {
	case id < 0 || count < 1:
		return bench.Shard{}, errors.New("--shard auto needs a Slurm job array, and SLURM_ARRAY_TASK_ID or SLURM_ARRAY_TASK_COUNT is not set")
	case last >= 0 && first+(count-1)*step != last || count == 1 && id > 1:
		// As when some tasks are submitted again: their array no longer says how many shards there are.
		return bench.Shard{}, fmt.Errorf("--shard auto needs a whole array, such as 0-3, and this one has %d tasks from %d to %d; pass --shard $SLURM_ARRAY_TASK_ID/N instead", count, first, last)
	}
	return bench.ParseShard(fmt.Sprintf("%d/%d", (id-first)/step, count))
}

func noCaseIn(shard bench.Shard) string {
	return fmt.Sprintf("shard %s has no case, since there are more shards than cases", shard)
}
