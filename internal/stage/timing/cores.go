package timing

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tickLength is the unit of /proc/stat and /proc/self/stat, which is the same on every Linux that Go runs on.
const tickLength = 10 * time.Millisecond

// usage is Linux's running totals of the time on the cores that this process may use.
type usage struct {
	at    time.Time
	cores int

	counted time.Duration // all that the cores did; it stands still in a sandbox that keeps no account
	idle    time.Duration
	reaped  time.Duration // by the children of this process that have ended, such as a compiler

	ran       time.Duration // by its threads
	waited    time.Duration // by its threads, ready to run
	throttled time.Duration // held back by the quota of a cgroup
}

// readUsage reads the totals under a file system's root. What is not there stays zero.
func readUsage(root fs.FS) usage {
	u := usage{at: time.Now(), throttled: readThrottled(root)}
	allowed := valueOf(readText(root, "proc/self/status"), "Cpus_allowed_list:")
	for line := range strings.Lines(readText(root, "proc/stat")) {
		fields := strings.Fields(line)
		if len(fields) > 8 && isAmong(fields[0], allowed) {
			u.cores++
			u.counted += sum(fields[1:9], tickLength)
			u.idle += sum(fields[4:6], tickLength)
		}
	}
	stat := readText(root, "proc/self/stat")
	if afterName := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(afterName) > 14 {
		u.reaped = sum(afterName[13:15], tickLength)
	}
	threads, _ := fs.Glob(root, "proc/self/task/*/schedstat") // the pattern is well formed
	for _, name := range threads {
		if fields := strings.Fields(readText(root, name)); len(fields) > 1 {
			u.ran += sum(fields[:1], time.Nanosecond)
			u.waited += sum(fields[1:2], time.Nanosecond)
		}
	}
	return u
}

// readThrottled adds up the process's cgroups and those above them, in both versions of the interface.
func readThrottled(root fs.FS) time.Duration {
	var total time.Duration
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || !path.IsAbs(fields[2]) {
			continue
		}
		controllers := fields[1]
		if controllers != "" && !slices.Contains(strings.Split(controllers, ","), "cpu") {
			continue
		}
		for group := fields[2]; ; group = path.Dir(group) {
			stat := readText(root, path.Join("sys/fs/cgroup", controllers, group, "cpu.stat"))
			total += sum([]string{valueOf(stat, "throttled_usec")}, time.Microsecond)
			total += sum([]string{valueOf(stat, "throttled_time")}, time.Nanosecond)
			if group == "/" {
				break
			}
		}
	}
	return total
}

func readText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name) // a missing account counts nothing
	return string(data)
}

// valueOf returns the word that follows a key.
func valueOf(text, key string) string {
	words := strings.Fields(text)
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func sum(numbers []string, unit time.Duration) time.Duration {
	var total int64
	for _, text := range numbers {
		n, _ := strconv.ParseInt(text, 10, 64)
		total += n
	}
	return time.Duration(total) * unit
}

// isAmong reports whether a core such as cpu5 is in a list such as 0-3,5.
func isAmong(core, list string) bool {
	n, err := strconv.Atoi(strings.TrimPrefix(core, "cpu"))
	if err != nil {
		return false
	}
	for span := range strings.SplitSeq(list, ",") {
		ends := strings.Split(span, "-")
		first, _ := strconv.Atoi(ends[0])
		last, err := strconv.Atoi(ends[len(ends)-1])
		if err == nil && first <= n && n <= last {
			return true
		}
	}
	return false
}
