package export

// Style is the CSS of the report and of the grids, for pages that share their look.
func Style() string { return pageStyle + gridStyle }
