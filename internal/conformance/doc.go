// Package conformance holds the oracle cases: programs with the output that
// CPython and the real libraries gave for them. Its tests check and run each
// program under two configurations, and require that very output from both.
//
// An archive testdata/AREA/TOPIC.txtar holds input files and programs. Each
// NAME.py has either NAME.out, its transcript, or NAME.abstains, a fragment of
// the diagnostic that declines it. NAME.args gives its arguments, one a line.
//
// An input named FILE.quoted is unquoted as a Go string, for bytes that text
// cannot show. One named FILE.gz is compressed. One named FILE.repeat has a count
// on its first line, and the rest that many times. One named FILE.from holds the path
// of a binary fixture to copy, and FILE.packed holds one as gzip in base64. The suffixes combine, last first.
//
// A transcript is standard output, then "--- wrote PATH" and the content of each
// new file, or else "--- raised" and the last line of standard error. Where only
// the exception's class is reproduced, cut that line after the class's name and colon.
//
// To record transcripts:
//
//	SKILLEFFECT_PYTHON=python3.12 go test ./internal/conformance -run TestCases/AREA/TOPIC -record
package conformance
