package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
)

// heapTarget is where the garbage collector starts, leaving room under the sandbox's 128 MiB.
const heapTarget = 64 << 20

// Main answers the one request on stdin. It is all that a module's main function needs to call.
func Main(profiles ...Profile) {
	// An instance serves one call, so most never need a collection.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(heapTarget)
	if err := Module(profiles).Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Serve reads one request from in and writes its reply to out.
func (m Module) Serve(in io.Reader, out io.Writer) error {
	request, err := ReadRequest(in)
	if err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	reply, err := m.answer(request)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(reply)
}

func (m Module) answer(request Request) (any, error) {
	if request.ABI < 1 || request.ABI > ABI {
		return nil, fmt.Errorf("the request is for ABI %d, and this module speaks ABI %d", request.ABI, ABI)
	}
	switch request.Op {
	case OpDescribe:
		return DescribeReply{ABI, m.Describe()}, nil
	case OpCheck:
		chosen, err := m.only(request.Profiles...)
		return chosen.check(request), err
	case OpValidate:
		if request.Report == nil {
			return nil, errors.New("the request has no report")
		}
		request.Report.Profile = request.Profile
		chosen, err := m.only(request.Profile)
		return ValidateReply{chosen.Validate(Submission{*request.Report, request.Files, request.PreviousReports})}, err
	default:
		return nil, fmt.Errorf("unknown op %q", request.Op)
	}
}
