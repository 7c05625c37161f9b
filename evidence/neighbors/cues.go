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
	secondHop
	throughWrapper
	mayBeNamesake
	mentioned
	forTest

	// These say what it does with the name.
	readsWritten
	writesRead
	bothWrite
	notCalled
	newSignature
	newContract
	overridden
	bareDeclaration
	holdsLost

	// These say where it lies.
	sameFile
	changedToo
	strayKindred
	nearby
	aside

	// These count doublings: of the files that use the name, the name's uses, the weight of shared words, and so on.
	commonName
	amongUses
	amongCalls
	laterPart
	fromEdit
	sharedWords
	sharedInFunction
	sharedStems
	saidWords

	cueCount
)

// weights are the points of each cue. Seven points double the odds that a bug turns on an excerpt.
// They are a logistic regression on model-labelled regressions, held close to a reviewer's order of reading.
var weights = cues{
	isStale: 120, isCallee: 65, isValue: 53, isType: 42, isSibling: 46, isFieldUse: 53, isConstantUse: 44,
	isImplementation: 44, isCaller: 50, isRest: 42, isKindred: 41, isTest: 29,
	onAlteredLine: -5, onMovedLine: -10, onRemovedLine: -8, besideEdit: -13,
	secondHop: -6, throughWrapper: 8, mayBeNamesake: -5, mentioned: 7, forTest: -31,
	readsWritten: 8, writesRead: 7, bothWrite: 4,
	notCalled: -5, newSignature: 13, newContract: 11, overridden: 9, bareDeclaration: -13, holdsLost: 7,
	sameFile: 2, changedToo: 3, strayKindred: -16, nearby: 2, aside: -20,
	commonName: -4, amongUses: -3, amongCalls: -5,
	laterPart: -9, fromEdit: -2, sharedWords: 2, sharedInFunction: 3, sharedStems: 4, saidWords: 3,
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
