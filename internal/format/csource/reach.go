package csource

// Reached returns some names, and all that the macros among them stand for.
func Reached(names map[string]bool, macros ...map[string]string) map[string]bool {
	all := map[string]bool{}
	var visit func(map[string]bool)
	visit = func(names map[string]bool) {
		for name := range names {
			if all[name] {
				continue
			}
			all[name] = true
			for _, texts := range macros {
				if text := texts[name]; text != "" {
					visit(Names(text))
				}
			}
		}
	}
	visit(names)
	return all
}
