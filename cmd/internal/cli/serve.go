package cli

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"github.com/qa-orch/qa-orch/cmd/internal/server"
	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/outfile"
	"github.com/qa-orch/qa-orch/evidence/base/terminal"
)

// onServer runs a command on the server's store, which a running server shares with it.
func (a *app) onServer(run func(ctx context.Context, cmd *cobra.Command, db store.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		db, err := server.OpenStore(cmd.Context(), a.service.Settings.DataDir)
		if err != nil {
			return err
		}
		name := "operator"
		if who, err := user.Current(); err == nil {
			name += " " + who.Username
		}
		err = run(team.WithCaller(cmd.Context(), team.Operator(name)), cmd, db, args)
		return cmp.Or(err, db.Close())
	}
}

func (a *app) serveCommand() *cobra.Command {
	var options server.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Keep a team's test history and reviews, and show them",
		Long: "Keep a team's test history, reviews and checkpoints, and serve them as pages, an API and MCP.\n\n" +
			"The data is in the data folder, or in the PostgreSQL database that QA_ORCHESTRATOR_DATABASE_URL names.\n" +
			"Clients set QA_ORCHESTRATOR_SERVER and QA_ORCHESTRATOR_TOKEN.",
		Example: "  qa-orch serve\n  qa-orch serve --listen :8443 --tls-cert cert.pem --tls-key key.pem --retain 180d",
		Args:    noUnknownCommand,
	}
	flags := cmd.Flags()
	listen := flags.String("listen", "127.0.0.1:7420", "the `address` to listen on")
	flags.StringVar(&options.URL, "url", "", "the `URL` at which people reach the server, for a proxy and for OpenID Connect")
	flags.StringVar(&options.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&options.TLSKey, "tls-key", "", "the `file` of the certificate's key")
	flags.StringVar(&options.OIDCIssuer, "oidc-issuer", "", "let people sign in through the OpenID provider at this `URL`")
	flags.StringVar(&options.OIDCClientID, "oidc-client-id", "", "the server's `id` at the provider; its secret is in QA_ORCHESTRATOR_OIDC_CLIENT_SECRET")
	flags.Var(retain(&options.Retain), "retain", "remove runs, reviews and audit events that are older than this; 0d keeps all")
	flags.IntVar(&options.Rate, "rate", 200, "how many `requests` a second each token or account may make")
	cmd.RunE = a.onServer(func(_ context.Context, cmd *cobra.Command, db store.Store, _ []string) error {
		options.Version, options.OIDCSecret = version(), os.Getenv("QA_ORCHESTRATOR_OIDC_CLIENT_SECRET")
		return serve(cmd, db, server.StorePlace(a.service.Settings.DataDir), *listen, options)
	})
	cmd.AddCommand(a.serveExportCommand(), a.serveImportCommand(), a.serveAuditCommand())
	return cmd
}

func serve(cmd *cobra.Command, db store.Store, place, address string, options server.Options) error {
	if options.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil)); terminal.Is(cmd.ErrOrStderr()) {
		options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	}
	s, err := server.New(db, options)
	if err != nil {
		return err
	}
	isEmpty, err := team.Service{Store: db}.IsEmpty(cmd.Context())
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fault.Errorf("%w; give another --listen, such as 127.0.0.1:7421", err)
	}
	url := "https://" + listener.Addr().String()
	if options.TLSCert == "" {
		if url = "http://" + listener.Addr().String(); options.URL == "" && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			options.Log.Warn("clients send no token over plain HTTP; give --tls-cert, or put a TLS proxy in front and give --url")
		}
	}
	options.Log.Info("listening", "url", url, "store", place, "version", options.Version)
	out := terminal.New(cmd.OutOrStdout())
	if out.Printf("Serving on %s\n", url); isEmpty {
		out.Printf("It is empty. To fill it, make a token here, and send a report from a repository:\n  qa-orch token create --role writer\n"+
			"  QA_ORCHESTRATOR_SERVER=%s QA_ORCHESTRATOR_TOKEN=… qa-orch tests import junit.xml\n", cmp.Or(options.URL, url))
	}
	return s.Serve(cmd.Context(), listener)
}

type backedUp struct {
	Records int `json:"records"`
}

func (a *app) serveExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export [FILE]",
		Short:   "Back up the server's store, also while it runs",
		Example: "  qa-orch serve export --output backup.gz",
		Args:    cobra.MaximumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "the `file` to write (default: standard output)")
	cmd.RunE = a.onServer(func(ctx context.Context, cmd *cobra.Command, db store.Store, args []string) error {
		if len(args) > 0 && *output != "" {
			return fault.Errorf("both %s and %s are named; give one file", args[0], *output)
		}
		path := cmp.Or(append(args, *output, "-")...)
		if path == "-" && terminal.Is(cmd.OutOrStdout()) {
			return fault.Errorf("a backup is not text; give --output a file")
		}
		// The embedded store waits for the export, which so must not wait for a slow reader.
		draft, err := os.CreateTemp("", "qa-orch-backup-")
		if err != nil {
			return err
		}
		defer os.Remove(draft.Name())
		defer draft.Close()
		count, err := server.Export(ctx, db, draft)
		if err == nil {
			_, err = draft.Seek(0, io.SeekStart)
		}
		if err == nil && path == "-" {
			_, err = io.Copy(cmd.OutOrStdout(), draft)
			return err
		} else if err == nil {
			err = outfile.Replace(path, draft)
		}
		return show(a, cmd, backedUp{count}, err, func(p *terminal.Printer, b backedUp) {
			p.Printf("Wrote %s to %s.\n", terminal.Count(b.Records, "record"), path)
		})
	})
	return cmd
}

func (a *app) serveImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import [FILE]",
		Short:   "Restore a backup, from a file or standard input, into a store that has no project yet",
		Example: "  QA_ORCHESTRATOR_DATABASE_URL=postgres://qa@db/qa qa-orch serve import backup.gz",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.onServer(func(ctx context.Context, cmd *cobra.Command, db store.Store, args []string) error {
			in := cmd.InOrStdin()
			if path := cmp.Or(append(args, "-")...); path != "-" {
				file, err := os.Open(path)
				if err != nil {
					return fault.Errorf("%w; name a file that 'qa-orch serve export' wrote", err)
				}
				defer file.Close()
				in = file
			} else if terminal.Is(in) {
				return fault.Errorf("name the backup to import, or pipe it in")
			}
			count, err := server.Import(ctx, db, in)
			return show(a, cmd, backedUp{count}, err, func(p *terminal.Printer, b backedUp) {
				p.Printf("Imported %s.\n", terminal.Count(b.Records, "record"))
			})
		}),
	}
}

func (a *app) serveAuditCommand() *cobra.Command {
	var request team.AuditRequest
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "List the server's writes and sign-ins, newest first",
		Example: "  qa-orch serve audit --limit 10",
		Args:    cobra.NoArgs,
		RunE: a.onServer(func(ctx context.Context, cmd *cobra.Command, db store.Store, _ []string) error {
			log, err := team.ReadAudit.Call(ctx, team.Service{Store: db}, request)
			return show(a, cmd, log, err, func(p *terminal.Printer, log team.Audit) {
				rows := [][]any{terminal.Header("WHEN", "WHO", "DID", "PROJECT", "SUBJECT")}
				for _, e := range log.Events {
					if e.ByID != "" { // A name may have been another's before.
						e.By += " (" + e.ByID + ")"
					}
					rows = append(rows, []any{e.At.Local().Format(time.DateTime), e.By, e.Action, e.Project, e.Subject})
				}
				if p.Table("", rows); log.NextCursor != "" {
					p.Printf("There are older ones: --cursor %s\n", log.NextCursor)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&request.Project, "project", "", "only the project of this `name`")
	cmd.Flags().IntVar(&request.Limit, "limit", 50, "list this many `events`, 1000 at most")
	cmd.Flags().StringVar(&request.Cursor, "cursor", "", "continue from this `cursor`")
	return cmd
}
