// Package ptx reads NVIDIA's PTX assembly.
package ptx

// ParamBytes returns the size of each parameter of a kernel, or nil if the text does not have it.
func ParamBytes(text, kernel string) []int64 {
	var sizes []int64
	if f := find(text, kernel); f != nil {
		for _, param := range f.Params {
			sizes = append(sizes, param.Size)
		}
	}
	return sizes
}

func find(text, kernel string) *Function {
	module, err := Skim(text)
	if err != nil {
		return nil
	}
	return module.Function(kernel)
}

// Reached returns the function and those that it names, directly or through others.
func (f *Function) Reached() []*Function {
	all := []*Function{f}
	seen := map[*Function]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, in := range all[i].Body {
			for _, operand := range in.Operands {
				if operand.Kind == Callee && !seen[operand.Function] {
					seen[operand.Function] = true
					all = append(all, operand.Function)
				}
			}
		}
	}
	return all
}

// Code returns the instructions of all that the function reaches.
func (f *Function) Code() []*Instruction {
	var all []*Instruction
	for _, reached := range f.Reached() {
		for i := range reached.Body {
			all = append(all, &reached.Body[i])
		}
	}
	return all
}
