package neighbors

// cue is a fact about an excerpt that bears on whether a reviewer needs it.
type cue int

// An excerpt has one of the cues that begin with "is", and any of the others.
const (
	isStale cue = iota
	isCallee
	isValue
	isType
	isSibling
	isFieldUse
	isConstantUse
	isImplementation
	isCaller
	isRest
	isKindred
	isTest

	// These say how the name that leads to it stands to the edits. A name that the change brings in has none.
	onAlteredLine
	onMovedLine
	onRemovedLine
	besideEdit
	farFromEdit
	throughLocal
	secondHop
	throughWrapper
	mayBeNamesake
	mentioned
	forTest

	// These say what it does with the name.
	readsWritten
	writesRead
	bothWrite
	sameMember
	inCondition
	setsLiteral
	passesLiteral
	notCalled
	newSignature
	newContract
	overridden
	bareDeclaration
	accessor

	// These say where it lies.
	sameFile
	sameFolder
	aside
	akinName

	// These count doublings: of the files that use the name, the lines edited, the name's uses, the callee's calls, and so on.
	commonName
	crowded
	amongUses
	amongCalls
	repeated
	laterPart
	fromEdit
	longFunction
	sharedNames
	converging

	cueCount
)

// weights are the points of each cue. Seven points double the odds that a bug turns on an excerpt.
// They began as a reviewer's guesses, and were moved a little towards what labelled regressions needed.
var weights = cues{
	isStale: 120, isCallee: 66, isValue: 54, isType: 44, isSibling: 46, isFieldUse: 45, isConstantUse: 50,
	isImplementation: 44, isCaller: 43, isRest: 47, isKindred: 39, isTest: 29,
	onAlteredLine: -5, onMovedLine: -13, onRemovedLine: -8, besideEdit: -14, farFromEdit: -24, throughLocal: -6,
	secondHop: -5, throughWrapper: 7, mayBeNamesake: -6, mentioned: 7, forTest: -35,
	readsWritten: 15, writesRead: 10, bothWrite: 7, sameMember: 7, inCondition: 5, setsLiteral: -2, passesLiteral: 5,
	notCalled: -5, newSignature: 15, newContract: 7, overridden: 5, bareDeclaration: -18, accessor: -11,
	sameFile: 5, sameFolder: 5, aside: -20, akinName: 3,
	commonName: -3, crowded: -3, amongUses: -3, amongCalls: -4, repeated: -3,
	laterPart: -7, fromEdit: -3, longFunction: -2, sharedNames: 3, converging: 2,
}

// cues counts how often each cue applies.
type cues [cueCount]int8

func (c cues) with(q cue, times int) cues {
	c[q] += int8(times)
	return c
}

func (c cues) where(q cue, holds bool) cues {
	if holds {
		c[q]++
	}
	return c
}

func (c cues) score() (sum int) {
	for q, times := range c {
		sum += int(times) * int(weights[q])
	}
	return sum
}
