package server_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qa-orch/qa-orch/core/review"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/executor/modeltest"
	"github.com/qa-orch/qa-orch/testdata/testkit"
)

func (s *site) overview(token, project string) team.Overview {
	return decode[team.Overview](s.expect(200, token, "POST /api/v1/reviews/overview", `{"project": "`+project+`"}`).body)
}

// Each story starts on the branch topic, whose first commit plants a defect and whose second is sound.
// A step is a git command, an edit, a review with its flags, or the number of findings that are open by then.
func TestAFindingIsOpenUntilEvidenceClosesIt(t *testing.T) {
	t.Parallel()
	const progress = "git checkout -q main; commit notes.py; git checkout -q topic; "
	for name, story := range map[string]string{
		"parts":            "review; 1; review --paths tax.py; review --paths cart.py; blind --base HEAD~1; blind --commit HEAD; blind --uncommitted; 1",
		"no model":         "review; fix; commit; checks; 1; review; 0",
		"second opinion":   "review; blind --profile security_reviewer; 1; blind; 0; review; 1",
		"old commit":       "review; fix; commit; review; 0; review --head HEAD~1; 0; git reset -q --hard HEAD~1; review; 1",
		"fixed elsewhere":  "review; git checkout -qb mend; fix; commit; review; 0; git checkout -q topic; review --no-cache; 1; git merge -q mend; review; 0",
		"dismissal undone": "review; git checkout -q main; git merge -q topic; dismiss; commit; commit notes.py; checks --commit HEAD; 0; git reset -q --hard HEAD~4; git checkout -q topic; review; 1",
		"old sound one":    "fix; commit; plant; commit; review; review --head HEAD~1; git reset -q --hard HEAD~1; review; 1",
		"detached":         "git checkout -q --detach; review; commit notes.py; review; git checkout -qB topic; review; 1; fix; commit; review; 0",
		"amended":          "review; fix; git commit -qa --amend -m Other; review; 0",
		"rebased":          "review; " + progress + "git rebase -q main; blind --base HEAD~1; 1; fix; git commit -qa --amend --no-edit; review; 0",
		"main merged in":   "review; " + progress + "git merge -q --no-edit main; review; 1; fix; commit; review; 0",
		"detached rebase":  "git checkout -q --detach; review; " + progress + "git rebase -q main; git checkout -q --detach; review; 1; fix; commit; review; 0",
		"recommitted":      "review; " + progress + "git rebase -q main; git reset -q --soft main; fix; commit; review; 0",
		"renamed":          "review; git branch -m better; review; 1; fix; git commit -qa --amend -m Other; review; 0",
		"file dropped":     "review; git checkout -q main cart.py; commit; review --profile security_reviewer; 0",
		"merged":           "review; git checkout -q main; git merge -q topic; review; commit notes.py; review --commit HEAD; 1; fix; commit; review --commit HEAD; 0",
		"squashed":         "review; git checkout -q main; git merge -q --squash topic; commit; git checkout -qB topic; commit notes.py; review; 1; git checkout -qb mend; fix; commit; review; 0",
		"reverted":         "review; fix; commit; review --commit HEAD; 0; git revert --no-edit HEAD; review --commit HEAD; review --commit HEAD~1; 1",
		"other branch":     "review; git checkout -qb other main; commit notes.py; review; 1",
		"uncommitted fix":  "review; fix; review; 1; commit; review; 0",
		"uncommitted":      "fix; commit; plant; review --uncommitted; 1; review --staged; review --head HEAD; 1; fix; review --uncommitted; 0",
		"stray file":       "edit junit.txt; review; 1; fix; git commit -qam Mend; review; 0",
		"since":            "review; commit notes.py; review --since last; 1; fix; commit; review --since last; 0",
		"carried along":    "review; review --since last --commit HEAD; review --commit HEAD; 1; fix; commit; review; 0",
		"contributor":      "review; as contributor; blind; fix; commit; review; 1; as writer; review; 0",
		"fork":             "as contributor; review; as writer; git checkout -qB topic main; commit notes.py; review; 1",
		"dismissed":        "review; git checkout -q main; git merge -q topic; dismiss; commit; commit notes.py; checks --commit HEAD; 0",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, strings.Split("git checkout -qb topic; plant; commit; commit tax.py; "+story, "; "))
		})
	}
}

func tell(t *testing.T, steps []string) {
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	blind := modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		request.Prompt = strings.ReplaceAll(request.Prompt, modeltest.Marker, "")
		return modeltest.Reviewer(request)
	})
	commit := func(subject string) { repo.Git("add", "-A"); repo.Git("commit", "-qm", subject) }
	token, last := s.token("writer"), review.Review{}
	user := s.client(repo, token)
	for i, step := range steps {
		switch verb, args := strings.Fields(step)[0], strings.Fields(step)[1:]; verb {
		case "git":
			repo.Git(args...)
		case "edit", "commit":
			for _, path := range args {
				repo.Write(testkit.Files{path: fmt.Sprintln("step =", i)})
			}
			if verb == "commit" {
				commit(fmt.Sprint("Step ", i))
			}
		case "plant":
			repo.Write(testkit.Files{"cart.py": "total = 1\nrefund = total - 2  # " + modeltest.Marker + "\n"})
		case "fix":
			repo.Write(testkit.Files{"cart.py": "total = 1\npaid = 0\n"})
		case "dismiss":
			user.run(0, "dismiss", last.Findings[0].Fingerprint, "--reason", "Meant.")
		case "as":
			user = s.client(repo, s.token(args[0]))
		case "review":
			last = user.reviewWith(model, args...)
		case "blind":
			user.reviewWith(blind, append(args, "--model", "blind")...)
		case "checks":
			user.run(0, append([]string{"review", "--fail-on", "never"}, args...)...)
		default:
			if got := s.overview(token, shop); fmt.Sprint(got.Open[review.High]) != step || fmt.Sprint(len(got.Worst)) != step {
				t.Fatalf("after %q: %+v, want %s open", steps[:i], got, step)
			}
		}
	}
}

func TestACarriedFindingHasItsLatestSeverity(t *testing.T) {
	t.Parallel()
	s, repo := serve(t), newShop(t)
	token := s.token("writer")
	user := s.client(repo, token)
	plant(repo)
	user.reviewWith(modeltest.NewServer(t, modeltest.Reviewer))
	repo.Commit(testkit.Files{"notes.py": "x = 1\n"})
	user.reviewWith(modeltest.NewServer(t, func(request modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: strings.ReplaceAll(modeltest.Reviewer(request).Text, `"severity":"high"`, `"severity":"low"`)}
	}), "--since", "last")
	if got := s.overview(token, shop); got.Open[review.High] != 0 || got.Open[review.Low] != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestADismissalCountsThoughItsCodeIsNotReviewedAgain(t *testing.T) {
	t.Parallel()
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	token := s.token("writer")
	user := s.client(repo, token)
	plant(repo)
	repo.Commit(testkit.Files{"debug.py": "breakpoint()\n"})
	first := user.reviewWith(model)
	repo.Git("checkout", "-qB", "main")
	user.run(0, "dismiss", first.Findings[0].Fingerprint, first.Signals[0].Fingerprint, "--reason", "Meant.")
	repo.Commit(nil)
	repo.Git("checkout", "-qb", "next")
	repo.Commit(testkit.Files{"notes.py": "x = 1\n"})
	want := fmt.Sprint(map[string]int{"profile code_reviewer": 1, "rule " + first.Signals[0].RuleID: 1})
	for range 2 {
		user.reviewWith(model)
		if got := fmt.Sprint(s.overview(token, shop).Dismissed); got != want {
			t.Fatalf("dismissed: %s, want %s", got, want)
		}
	}
}

func TestAnOpenFindingIsDatedByTheLatestReviewThatCouldCloseIt(t *testing.T) {
	t.Parallel()
	s, repo, model := serve(t), newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	token := s.token("writer")
	plant(repo)
	s.client(repo, token).reviewWith(model)
	repo.Git("checkout", "-qb", "other", "main")
	repo.Commit(testkit.Files{"notes.py": "x = 1\n"})
	latest := s.client(repo, token).reviewWith(model)
	s.client(repo, s.token("contributor")).reviewWith(model)
	if got := s.overview(token, shop).Worst[0]; !got.AsOf.Equal(latest.CreatedAt) {
		t.Errorf("got %+v, want it as of %s", got, latest.CreatedAt)
	}
	contains(t, s.expect(200, token, "GET /reviews", "").body, "open as of "+latest.CreatedAt.UTC().Format("2006-01-02 15:04"))
}

func TestOpenFindingsDoNotDependOnTheOrderOfUploads(t *testing.T) {
	t.Parallel()
	random, uploads := rand.New(rand.NewPCG(1, 2)), make(chan string, 100)
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, team.APIPath)
		if name == "reviews/put" {
			uploads <- string(must(io.ReadAll(r.Body)))
		}
		w.Header().Set(team.OperationHeader, name)
		must(io.WriteString(w, "{}"))
	}))
	defer recorder.Close()
	repo, model := newShop(t), modeltest.NewServer(t, modeltest.Reviewer)
	user := newMachine(t, repo.Dir, "QA_ORCHESTRATOR_SERVER="+recorder.URL, "QA_ORCHESTRATOR_TOKEN=qao_writer_any")
	plant(repo)
	var bodies []string
	for step := range 12 {
		repo.Commit(testkit.Files{fmt.Sprintf("f%d.py", random.IntN(3)): fmt.Sprintf("x = %d  # %s\n", step, []string{"", modeltest.Marker}[random.IntN(2)])})
		if random.IntN(4) == 0 {
			repo.Git("commit", "-q", "--amend", "-m", fmt.Sprint(step))
		}
		user.reviewWith(model, [][]string{nil, {"--commit", "HEAD"}, {"--head", "HEAD~1"}, {"--paths", "cart.py"}}[random.IntN(4)]...)
		bodies = append(bodies, <-uploads)
	}
	planted := len(user.reviewWith(model).Findings)
	bodies = append(bodies, <-uploads)
	t.Run("Badger", func(t *testing.T) { shuffle(t, serve(t), random, bodies, planted) })
	t.Run("PostgreSQL", func(t *testing.T) {
		shuffle(t, serve(t, "QA_ORCHESTRATOR_DATABASE_URL="+testkit.StartPostgres(t).NewDatabase(t)), random, bodies, planted)
	})
}

// shuffle gives several projects the same uploads, each in its own order and with some repeated.
func shuffle(t *testing.T, s *site, random *rand.Rand, bodies []string, planted int) {
	var first team.Overview
	token := s.token("writer")
	for round := range 8 {
		project := fmt.Sprint("example.com/acme/", round)
		order := slices.Concat(bodies, bodies[:round])
		random.Shuffle(len(order), reflect.Swapper(order))
		for _, body := range order {
			s.expect(200, token, "POST /api/v1/reviews/put", strings.Replace(body, `"project":"`+shop, `"project":"`+project, 1))
		}
		got := s.overview(token, project)
		for i := range got.Worst {
			got.Worst[i].Project = ""
		}
		if round == 0 {
			first = got
		}
		if !reflect.DeepEqual(got, first) || got.Open[review.High] != planted || got.Reviews != len(bodies) {
			t.Errorf("order %d gives %+v; want %d open, and %+v", round, got, planted, first)
		}
	}
}
