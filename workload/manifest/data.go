package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/workload"
)

// The endings of data files that are not read.
var (
	textEndings    = strings.Fields(".csv .tsv .txt")
	rawEndings     = strings.Fields(".dat .data .raw .out .f32 .f64")
	foreignEndings = slices.Concat(textEndings, rawEndings, strings.Fields(`
		.json .mat .mtx .h5 .hdf5 .nc .fits .pt .pth .pkl .pickle .safetensors .parquet .xls .xlsx
		.png .jpg .jpeg .bmp .pgm .ppm .tif .tiff .wav .gz .zip`))
)

func ending(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isDataFile(name string) bool {
	return ending(name) == ".npy" || ending(name) == ".bin" || npy.IsArchive(name)
}

func isForeignFile(name string) bool { return slices.Contains(foreignEndings, ending(name)) }

// refuseForeignFiles fails at a fill or an expect that names a file which
// is not read. What ends in a struct's field, as p[i].data does, is an expression.
func refuseForeignFiles(args *node) {
	members := memberEndings(args)
	for _, arg := range args.list() {
		if !arg.isMap {
			continue // which is reported when it is read
		}
		for _, item := range slices.Concat(arg.get("fill").list(), arg.get("expect").list()) {
			isField := slices.Contains(members, filepath.Ext(item.text)) || isPartOfArgument(item.text, args)
			if isForeignFile(item.text) && !isField {
				item.fail("%s: cannot read %s: a data file is .npy, .npz or raw .bin; %s",
					item.key, item.text, conversion(item.text))
			}
		}
	}
}

// isPartOfArgument reports whether a text names a field of an element, or of a scalar that may be a struct.
func isPartOfArgument(text string, args *node) bool {
	return strings.Contains(text, "].") || slices.ContainsFunc(args.list(), func(arg *node) bool {
		if !arg.isMap || arg.get("type") == nil || arg.get("count") != nil {
			return false
		}
		_, builtin := workload.ParseType(arg.get("type").text, "")
		return !builtin && strings.Contains(text, arg.get("name").scalar()+".")
	})
}

// memberEndings returns the names of the fields of the items' types, each after a point.
func memberEndings(items *node) []string {
	var endings []string
	for _, item := range items.list() {
		if !item.isMap {
			continue
		}
		if item.key == "type" {
			endings = append(endings, "."+item.get("name").scalar())
		}
		endings = append(endings, memberEndings(item.get("type"))...)
	}
	return endings
}

// conversion says how to make a file that is read of one that is not.
func conversion(name string) string {
	switch {
	case slices.Contains(textEndings, ending(name)):
		return fmt.Sprintf("convert it with numpy.loadtxt(%q) and numpy.save", name)
	case slices.Contains(rawEndings, ending(name)):
		return "rename it if it holds raw numbers, or else convert it with numpy.save"
	}
	return "convert it with numpy.save"
}

// withArray completes the name of an archive with an argument's, if it has such an array and none is named.
func (s *sources) withArray(name, argument string) string {
	file, array := npy.SplitName(name)
	open := argument != "" && npy.IsArchive(name) && array == ""
	if open && slices.Contains(npy.Arrays(s.path(file)), argument) {
		return file + ":" + argument
	}
	return name
}
