// Package pages renders what a team's service answers as HTML, which runs no script.
package pages

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/http"
	"strings"

	"github.com/qa-orch/qa-orch/core/export"
	"github.com/qa-orch/qa-orch/core/team"
	th "github.com/qa-orch/qa-orch/core/testhistory"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed pages.css
	ownStyle string
)

// Pages serves the caller of each request's context.
type Pages struct {
	service team.Service
	origin  func(*http.Request) string
	// hasProvider says that people can sign in through OpenID Connect.
	hasProvider bool

	templates *template.Template
	style     template.CSS
	policy    string
}

// New takes the function that says by which address a request's sender knows the server.
func New(service team.Service, origin func(*http.Request) string, hasProvider bool) *Pages {
	style := export.Style() + ownStyle
	sum := sha256.Sum256([]byte(style))
	return &Pages{
		service: service, origin: origin, hasProvider: hasProvider, style: template.CSS(style),
		templates: template.Must(template.New("").Funcs(functions()).ParseFS(templateFiles, "templates/*.html")),
		policy: "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; img-src data:; " +
			"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	}
}

// Handler answers a request, or leaves it to its guard to answer with an error.
type Handler = func(http.ResponseWriter, *http.Request) error

// Routes gives the handler of each pattern. The paths are links that people keep, so they do not change.
func (p *Pages) Routes() map[string]Handler {
	return map[string]Handler{
		"GET /{$}":                       p.page("projects", p.projects),
		"GET /p/{project}":               p.page("project", p.project),
		"GET /p/{project}/runs/{run}":    p.page("run", p.run),
		"GET /p/{project}/commit":        p.page("run", p.commit),
		"GET /p/{project}/test":          p.page("test", p.test),
		"POST /p/{project}/cause":        p.framed(p.mark),
		"GET /reviews":                   p.page("reviews", p.reviews),
		"GET /p/{project}/reviews":       p.page("reviews", p.reviews),
		"GET /p/{project}/reviews/{run}": p.framed(p.report),
		"GET /audit":                     p.page("audit", p.audit),
		"/": func(http.ResponseWriter, *http.Request) error {
			return fault.Errorf("%w: there is no such page", team.ErrNotFound)
		},
	}
}

// Frame is what every page has around its own view.
type Frame struct {
	Title   string
	Style   template.CSS
	Caller  team.Caller
	Project team.Project
	// Here is the page's own path and query.
	Here string
	View any

	request *http.Request
}

// MayMark says whether the caller can put failures down to a cause.
func (f *Frame) MayMark() bool { return f.Caller.Require(team.Writer, f.Project.Name) == nil }

// From is the link to the same page from another cursor on.
func (f *Frame) From(cursor string) string {
	query := f.request.URL.Query()
	query.Set("cursor", cursor)
	return "?" + query.Encode()
}

func (f *Frame) query(name string) string { return f.request.URL.Query().Get(name) }

func (f *Frame) scope() th.Scope { return th.Scope{Project: f.Project.Name} }

func (f *Frame) cycle(name string) th.CycleScope { return th.CycleScope{Scope: f.scope(), Cycle: name} }

func (p *Pages) newFrame(r *http.Request, title string, view any) *Frame {
	return &Frame{Title: title, Style: p.style, Caller: team.CallerOf(r.Context()), Here: r.URL.RequestURI(), View: view, request: r}
}

// framed finds the project of a request's path, if it has one.
func (p *Pages) framed(answer func(http.ResponseWriter, *Frame) error) Handler {
	return func(w http.ResponseWriter, r *http.Request) (err error) {
		f := p.newFrame(r, "", nil)
		if id := r.PathValue("project"); id != "" {
			if f.Project, err = p.service.Project(r.Context(), id); err != nil {
				return err
			}
		}
		return answer(w, f)
	}
}

func (p *Pages) page(name string, fill func(*Frame) error) Handler {
	return p.framed(func(w http.ResponseWriter, f *Frame) error {
		err := fill(f)
		if err == nil {
			p.render(w, http.StatusOK, name, f)
		}
		return err
	})
}

func (p *Pages) render(w http.ResponseWriter, status int, name string, f *Frame) {
	var markup, inert strings.Builder
	if err := p.templates.ExecuteTemplate(&markup, name+".html", f); err != nil {
		panic(err) // A template does not fit its view.
	}
	// Escaping leaves direction overrides as they are, and they can make a name read as another.
	for line := range strings.SplitSeq(markup.String(), "\n") {
		inert.WriteString(terminal.Line(line))
		inert.WriteByte('\n')
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", p.policy)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, inert.String())
}

// Fail shows an error.
func (p *Pages) Fail(w http.ResponseWriter, r *http.Request, status int, text string) {
	if status == http.StatusNotFound || status == http.StatusForbidden {
		_, text, _ = strings.Cut(text, ": ") // The title says it.
	} else if status == http.StatusBadRequest && r.Method == http.MethodGet { // The link names a run, a test or a cycle that there is not.
		status = http.StatusNotFound
	}
	p.render(w, status, "failure", p.newFrame(r, http.StatusText(status), text))
}

// SignIn shows the form, which leads on to next.
func (p *Pages) SignIn(w http.ResponseWriter, r *http.Request, next, refusal string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	p.render(w, http.StatusUnauthorized, "sign_in", p.newFrame(r, "Sign in", struct {
		Next, Refusal string
		HasProvider   bool
	}{next, refusal, p.hasProvider}))
}

// Redirect sends the browser to a path of this server, and never to another site.
func Redirect(w http.ResponseWriter, path string) {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == '\\' }) {
		path = "/"
	}
	w.Header().Set("Location", path)
	w.WriteHeader(http.StatusSeeOther)
}
