// Package confine takes from the calling process all but computing and the use
// of descriptors that it holds or is handed. It can then open no path, make no
// socket, and start or signal no other process.
package confine
