package language

import "github.com/qa-orch/qa-orch/sdk/lex"

const rubyTests = "test_* *_test *_spec spec/"

var rubySigils = []string{"#@", "#@@", "#$"}

var rubyScoping = Scoping{BareCalls: true, AssignmentDeclares: true, MarkedNames: true, FreeMembers: true, GlobalTypes: true}

var _ = define(&Language{
	Name: "ruby", Family: "ruby", Role: Checked, files: ".rb .rake .gemspec .ru .jbuilder gemfile rakefile podfile fastfile", tests: rubyTests,
	manifests: "Gemfile Rakefile .rspec *.gemspec", interpreters: "ruby* jruby",
	Syntax: lex.Syntax{
		Comments: []lex.Comment{
			{Opening: "#"}, {Opening: "=begin", Closing: "\n=end"},
			{Opening: "\n__END__\n", Closing: lex.Never}, {Opening: "\n__END__\r", Closing: lex.Never},
		},
		Regexes: true, RegexHole: "#{", Heredoc: "<<", PercentLiterals: true,
		Quotes: []lex.Quote{
			{Opening: `"`, Closing: `"`, Hole: "#{", Sigils: rubySigils, Reach: lex.RarelyManyLines}, {Opening: "'", Closing: "'", Reach: lex.RarelyManyLines},
			{Opening: "`", Closing: "`", Hole: "#{", Sigils: rubySigils},
		},
	},
	Scoping: rubyScoping,
	Frames: []Frame{
		{Before: "begin\n", After: "\nend\n", For: "rescue ensure"}, {Before: "case a\n", After: "\nend\n", For: "when"},
		{Before: "if a\n", After: "\nend\n", For: "elsif"}, alone, asPair("f(", ")", "pair"),
	},
	TestCommands: []TestCommand{{".rspec", "", "bundle exec rspec"}, {"Rakefile", "TestTask", "bundle exec rake test"}},
	Frameworks: []Framework{
		framework("rspec", "rspec", "RSpec."), framework("minitest", "minitest", "Minitest::", "ActiveSupport::TestCase"),
		framework("test-unit", "test-unit", "test/unit"), framework("capybara", "capybara"), framework("cucumber", "cucumber"),
	},
}, &Language{
	Name: "ruby", Family: "ruby", Role: Checked, files: ".erb", tests: rubyTests, Scoping: rubyScoping,
	Embedded: Embedded{Languages: []string{"ruby"}, Code: `(?s)<%(?:%|#.*?%>|[=-]*(.*?)-?%>)`},
	Syntax: lex.Syntax{Comments: []lex.Comment{{Opening: "#", Closing: "%>"}}, Template: true, Quotes: []lex.Quote{
		{Opening: "%>", Closing: "<%", Outside: true, Raw: true, Reach: lex.ManyLines}, {Opening: `"`, Closing: `"`, Hole: "#{", Sigils: rubySigils}, single,
	}},
})
