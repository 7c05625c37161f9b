//go:build linux

package main

// repository is a clone's folder, with a change of 20 to 36 files and one of 260 to 500.
type repository struct {
	name         string
	small, large change
}

// repositories start with the one that the code was tuned on.
var repositories = []repository{
	{"gofr", change{"ca7413205340", "2c0c0997cad6"}, change{"9e01054cfcb3", "493ab969ea2b"}},
	{"prometheus", change{"b2b7990baa01", "d15adb9ad7e5"}, change{"c7b2210ac3f6", "d15adb9ad7e5"}},
	{"hono", change{"63bbcf508c74", "28a9c128912d"}, change{"b2affb84f187", "28a9c128912d"}},
	{"vue", change{"22b53eafecf5", "e2bede96134f"}, change{"fdbd02658301", "e2bede96134f"}},
	{"browser-use", change{"32601887cfbc", "85ddbfedf609"}, change{"ed2f5bd3ac8a", "85ddbfedf609"}},
	{"pytest", change{"d89ac92ef0d7", "df87db7b0462"}, change{"374ff2ea60c7", "df87db7b0462"}},
	{"ripgrep", change{"d57de83a944c", "3fce3b5bb023"}, change{"1b42c0248912", "3fce3b5bb023"}},
	{"curl", change{"58cb1e2f1fa8", "961c95fea6e0"}, change{"1d7b8e6c29e2", "5c61e168698a"}},
	{"netty", change{"0f5669023e17", "0bb88a3e061f"}, change{"243863c84589", "0bb88a3e061f"}},
}
