package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/results"
)

// outputFlags name the results file.
type outputFlags struct {
	path          string
	resume, force bool
}

func (f *outputFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.path, "out", "", usage)
	cmd.Flags().BoolVar(&f.resume, "resume", false, "keep the rows that --out has, and run only what is missing")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace --out if it exists")
}

const outUsage = "results `file`: .csv, or .json with raw samples (default a new dated CSV)"

// with runs work on the results file. If none is named it is a new dated one or, unless one is needed, none.
func (f *outputFlags) with(shard bench.Shard, needed bool, work func(*bench.Record) error) error {
	if f.path == "" && !needed && !f.resume {
		return work(bench.NewRecord(nil))
	}
	f.path = withShard(f.path, shard)
	store, err := f.open()
	if err != nil {
		return err
	}
	f.path = store.Path()
	err = work(bench.NewRecord(store))
	if closing := store.Close(); closing != nil && (err == nil || errors.Is(err, errFailed)) {
		return closing
	}
	if err == nil && shard.Count > 1 && len(store.Rows()) == 0 {
		// A file without rows lets merge tell a shard without a case from a missing one.
		return files.Replace(f.path, func(w io.Writer) error { return rowsWriter(f.path)(w, nil) })
	}
	return err
}

// rowsWriter returns the writer of the format that a file's name asks for, or nil.
func rowsWriter(path string) func(io.Writer, []results.Row) error {
	switch extension(path) {
	case "csv":
		return results.WriteCSV
	case "json":
		return results.WriteJSON
	}
	return nil
}

func (f *outputFlags) open() (*results.Store, error) {
	mode := results.CreateNew
	switch {
	case f.resume && f.force:
		return nil, errors.New("--resume keeps the file and --force replaces it: choose one")
	case f.resume && f.path == "":
		return nil, errors.New("--resume needs --out, to name the file")
	case f.path == "":
		return openDated()
	case f.resume:
		mode = results.Resume
	case f.force:
		mode = results.Replace
	}
	store, err := results.OpenStore(f.path, mode)
	if errors.Is(err, results.ErrExists) {
		err = fmt.Errorf("%w: add --resume to finish it, or --force to replace it", err)
	}
	return store, err
}

func withShard(path string, shard bench.Shard) string {
	return strings.ReplaceAll(path, "{shard}", strconv.Itoa(shard.Index))
}

// checkWritable refuses, before any work is done, a file that is in the way, has no folder or is locked.
func checkWritable(path string, replace bool) error {
	if _, err := os.Lstat(path); err == nil && !replace {
		return fmt.Errorf("%s already exists: add --force to replace it", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	lock, err := files.Acquire(path)
	if err != nil {
		return err
	}
	return lock.Release()
}

func openDated() (*results.Store, error) {
	stem := time.Now().Format("twinbench-20060102-150405")
	store, err := results.OpenStore(stem+".csv", results.CreateNew)
	for n := 2; errors.Is(err, results.ErrExists) || errors.Is(err, results.ErrBusy); n++ {
		store, err = results.OpenStore(fmt.Sprintf("%s-%d.csv", stem, n), results.CreateNew)
	}
	return store, err
}

// judge returns the error that gives rows their exit status.
func judge(rows []results.Row) error {
	if slices.ContainsFunc(rows, func(r results.Row) bool { return r.Status.Failed() }) {
		return errFailed
	}
	return nil
}
