package checks

import "github.com/qa-orch/qa-orch/sdk/report"

// securityChecks find protections that were switched off.
var securityChecks = []check{
	{
		id: "tls-verification-off", level: report.Warning, scope: outsideTests,
		message: "The peer's identity is not verified, so anyone on the path can read and change the traffic. Trust the right CA or host key instead.",
		patterns: []pattern{
			{in: golang, on: "InsecureSkipVerify", then: `\s*[:=]\s*true\b`},
			{in: golang, on: "ssh.InsecureIgnoreHostKey("},
			{in: python, on: "verify|verify_ssl|ssl_verify|verify_certs|check_hostname", then: `\s*=\s*False\b`, when: isSetting},
			{in: python, on: "verify", place: inString, before: `["']`, thenText: `["']\]?\s*[:=]\s*False\b`},
			{in: python, on: "cert_reqs", thenText: `\s*=\s*["'](CERT_)?NONE`},
			{in: python, on: "ssl", before: `(TCPConnector|session\.\w+)\(.*`, then: `\s*=\s*False\b`},
			{in: python, on: "_create_unverified_context|AutoAddPolicy", unless: `\bimport\b`},
			{in: python, on: "CERT_NONE", before: `[^=!]=\s*(ssl\.)?`},
			{in: ruby, on: "VERIFY_NONE", before: `([^=!]=|:|=>)\s*(::)?OpenSSL::SSL::`, unless: `VERIFY_PEER`},
			{in: ruby, on: "verify_ssl|ssl_verify_peer|ssl_verifypeer", then: `\s*(:|=>?)\s*false\b`},
			{in: ruby, on: "verify", before: `(\bssl\b|\.(get|post|put|patch|delete)\().*`, then: `\s*(:|=>?)\s*false\b`},
			{in: script, on: "rejectUnauthorized|strictSSL", then: `\s*[:=]\s*false\b`},
			{in: script, on: "rejectUnauthorized", place: inString, before: `^\s*["']|[{,]\s*["']`, thenText: `["']\s*:\s*false\b`},
			{in: script | commands, on: "NODE_TLS_REJECT_UNAUTHORIZED", thenText: `\s*[=:]\s*["']?0`},
			{in: script, on: "env[", thenText: `["']NODE_TLS_REJECT_UNAUTHORIZED["']\]\s*=\s*["']?0`},
			{in: jvm, on: "NoopHostnameVerifier|ALLOW_ALL_HOSTNAME_VERIFIER|TrustAllStrategy|InsecureTrustManagerFactory", unless: `^import\b`},
			{in: jvm, on: "checkServerTrusted(", then: `[^{};]*\)[\w\s]*\{\s*\}`},
			{in: jvm, on: "hostnameVerifier|HostnameVerifier|setHostnameVerifier|setDefaultHostnameVerifier", then: `[\s({]+\w+, *\w+\)?\s*->\s*true\b`},
			{in: jvm, on: "onReceivedSslError(", then: `[^{}]*\{\s*\w+\??\.proceed\(`},
			{in: cFamily | php, on: "CURLOPT_SSL_VERIFYPEER|CURLOPT_SSL_VERIFYHOST", then: `\]?\s*(,|=>?)\s*(0L?|false|FALSE)\b`},
			{in: php, on: "verify_peer|verify_peer_name", place: inString, before: `["']`, thenText: `["']\s*=>\s*(?i:false)\b`},
			{in: swift, on: "DisabledTrustEvaluator("},
			{in: commands, on: "curl ", then: `([^\n|;&]* )?(-[a-zA-Z]*k[a-zA-Z]*|--insecure)(\s|$)`, unless: `localhost|127\.0\.0\.1`},
			{in: commands, on: "wget ", then: `[^\n|;&]*--no-check-certificate`},
			{in: commands, on: "GIT_SSL_NO_VERIFY", thenText: `(=|: )["']?(1|true)`},
			{in: commands, on: "http.sslVerify|http.sslverify", thenText: `[ =]["']?false`},
		},
	},
	{
		id: "token-verification-off", level: report.Warning, scope: outsideTests,
		message: "The token's signature is not verified, so anyone can forge its claims. Verify it with a key and a fixed algorithm.",
		patterns: []pattern{
			{in: python, on: "jwt.decode(", argument: `^verify\s*=\s*False|verify_signature["']\s*:\s*False`},
			{in: ruby, on: "JWT.decode", argument: `^false$`},
			{in: script, on: "algorithms", thenText: `\s*:\s*\[[^\]]*["']none["']`},
			{in: golang, on: "jwt.UnsafeAllowNoneSignatureType"},
		},
	},
	{
		id: "unsafe-deserialization", level: report.Warning, scope: outsideTests,
		message: "This decoder can run code chosen by whoever wrote the data. Use a format or loader that only yields plain values.",
		patterns: []pattern{
			{in: python, on: "pickle.load(|pickle.loads(|cPickle.load(|cPickle.loads(|dill.load(|dill.loads(|marshal.load(|marshal.loads(|jsonpickle.decode(|read_pickle(", unless: `\.dumps\(`},
			{in: python, on: "from pickle import ", then: `.*\bloads?\b`},
			{in: python, on: "yaml.unsafe_load(|yaml.unsafe_load_all("},
			{in: python, on: "yaml.load(|yaml.load_all(", before: `^|[^.]`, when: lacksSafeLoader},
			{in: python, on: "allow_pickle", then: `\s*=\s*True\b`},
			{in: python, on: "torch.load(", argument: `^weights_only\s*=\s*False`},
			{in: ruby, on: "Marshal.load|Marshal.restore|YAML.unsafe_load|Psych.unsafe_load|Oj.object_load", unless: `Marshal\.dump`},
			// YAML.load is safe by default only since Psych 4, so it counts unless it reads the program's own file.
			{in: ruby, on: "YAML.load|YAML::load|Psych.load", when: loadsOthersData},
			{in: script, on: "unserialize(", before: `serializer?\.`},
			{in: php, on: "unserialize(", before: phpCall, argument: phpInput, when: allowsAnyClass},
			{in: java, on: "new ObjectInputStream(|new XMLDecoder(|new java.io.ObjectInputStream("},
			{in: kotlin, on: "ObjectInputStream(|XMLDecoder("},
			{in: jvm, on: "enableDefaultTyping("},
			{in: swift, on: "NSKeyedUnarchiver.unarchiveObject("},
		},
	},
	{
		id: "csrf-protection-off", level: report.Notice, scope: outsideTests,
		message: "CSRF protection is off here. That is safe only for requests that no cookie authenticates.",
		patterns: []pattern{
			{in: ruby, on: "skip_before_action :verify_authenticity_token|skip_forgery_protection"},
			{in: python, on: "csrf_exempt", before: `@`},
			{in: jvm, on: "csrf(", then: `\)\s*\.disable\(|[^()\n]*(\.|::)disable\b`},
		},
	},
	{
		id: "leftover-debugger", level: report.Error,
		message: "A breakpoint was left in the code, and stops whoever runs it. Remove it.",
		patterns: []pattern{
			{in: script, on: "debugger", before: `^\s*|([;{)]|\belse|\bcase .*:)\s*`, then: `[ \t]*(;|\}|$)`},
			{in: script, on: "page.pause()", when: isInTest},
			{in: python, on: "breakpoint()", before: `^\s*|[;:]\s*`},
			{in: python, on: "pdb.set_trace(|ipdb.set_trace(|pudb.set_trace(|rdb.set_trace(|pytest.set_trace(|debugpy.breakpoint("},
			{in: python, on: "set_trace()", before: `^\s*|(__import__|Pdb)\(.*\)\.`},
			{in: ruby, on: "binding.pry|binding.irb|binding.break|binding.remote_pry"},
			{in: ruby, on: "byebug|debugger", before: `^\s*|;\s*|<%=?\s*|\{ \|[\w, ]+\| `, then: `[ \t]*($|[;}]|%>| if | unless )`},
			{in: golang, on: "runtime.Breakpoint()"},
			{in: jvm, on: "Debug.waitForDebugger()"},
		},
	},
}

// isSetting tells verify=False in a request from a parameter's default and from other things to verify.
func isSetting(s *site) bool {
	statement := s.before()
	if matches(`^\s*$`, statement) {
		statement = s.parent()
		if !hasSuffix(statement, "(", ",") {
			return false
		}
	}
	return !matches(`\bdef [^)]*$|jwt\.|decode\(|self\.$`, statement)
}

func lacksSafeLoader(s *site) bool {
	return !s.hasArgument(`(Safe|Base)\w*Loader|\b(?i:safe_?loader)`) && !contains(s.Code[:min(len(s.Code), farBytes)], "ruamel", "YAML(")
}

func loadsOthersData(s *site) bool {
	line := s.text(s.lineRange())
	return contains(line, "params") || !contains(line, "File.", "IO.", "ERB.", "erb.", ".root")
}
