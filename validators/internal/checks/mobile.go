package checks

import "github.com/qa-orch/qa-orch/sdk/report"

// mobileChecks are for Java, Kotlin and Swift, and for the manifests of apps.
var mobileChecks = []check{
	{
		id: "java-string-identity", level: report.Warning,
		message: "== compares references, and equal strings need not be the same object. Use equals.",
		patterns: []pattern{
			{in: java, on: `== "|!= "`},
			{in: java, on: `" ==|" !=`},
		},
	},
	{
		id: "java-inexact-decimal", level: report.Warning,
		message:  "The double is already rounded, and BigDecimal keeps its error. Pass the number as a string.",
		patterns: []pattern{{in: jvm, on: "BigDecimal(", then: `-?\d*\.\d*[1-46-9]\d*[dfDF]?\)`}},
	},
	{
		id: "week-year-format", level: report.Warning,
		message: "YYYY is the year of the week, which is off by one around New Year. Use yyyy.",
		patterns: []pattern{
			{in: jvm, on: "SimpleDateFormat(|ofPattern(", thenText: `"[^"w\n]*YYYY[^"w\n]*"`},
			{in: swift, on: "dateFormat = ", thenText: `"[^"w\n]*YYYY[^"w\n]*"`},
		},
	},
	{
		id: "kotlin-global-scope", level: report.Warning, scope: outsideTests,
		message:  "A coroutine in GlobalScope outlives its screen and is never cancelled. Launch it in a lifecycle's scope.",
		patterns: []pattern{{in: kotlin, on: "GlobalScope.launch|GlobalScope.async"}},
	},
	{
		id: "swift-forced-try", level: report.Warning, scope: outsideTests,
		message:  "try! crashes the app on any error. Catch it, or use try?.",
		patterns: []pattern{{in: swift, on: "try!", unless: `Regex|RegularExpression`, when: isUnexplained}},
	},
	{
		id: "swift-main-sync", level: report.Warning, scope: outsideTests,
		message:  "This deadlocks when it is called on the main thread. Use async, or the main actor.",
		patterns: []pattern{{in: swift, on: "DispatchQueue.main.sync", when: lacksThreadCheck}},
	},
	{
		id: "mobile-insecure-manifest", level: report.Warning, scope: outsideTests,
		message: "This ships an app that can be debugged or that sends traffic in the clear. Keep the setting to debug builds, or to one domain.",
		patterns: []pattern{
			{in: xml, on: `android:usesCleartextTraffic="true"|android:debuggable="true"`, when: isReleaseManifest},
			{in: xml, on: "NSAllowsArbitraryLoads</key>", then: `\s*<true`},
		},
	},
}

func lacksThreadCheck(s *site) bool {
	return !matches(`isMainThread|\.global\(`, s.Code[max(s.start-nearBytes, 0):s.start])
}

func isReleaseManifest(s *site) bool { return !matches(`(?i)/(debug|dev)\w*/`, s.file.Path) }
