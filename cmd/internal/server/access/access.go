// Package access keeps a server's tokens, accounts and sign-ins, and says who holds a credential.
// Of a secret, only its SHA-256 is stored.
package access

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
	"github.com/qa-orch/qa-orch/evidence/base/fault"
	"github.com/qa-orch/qa-orch/evidence/base/lists"
)

const (
	tokenPrefix   = string(store.NoProject) + "access/token/"   // By the secret's digest.
	accountPrefix = string(store.NoProject) + "access/account/" // By id.
	signInPrefix  = string(store.NoProject) + "access/sign-in/" // By the cookie's digest.
	settledPrefix = string(store.NoProject) + "access/settled/" // By the key of a revoked token, or of an account whose roles were set.

	idLength = 12
	// SignInLife is how long a browser stays signed in.
	SignInLife = 7 * 24 * time.Hour
)

// ErrUnknown is the error for every credential that does not count.
var ErrUnknown = errors.New("the token is missing, unknown, revoked or expired; 'qa-orch token create' makes one on the server")

// Registry is the credentials in a store. It is safe for concurrent use.
type Registry struct{ Store store.Store }

// Holder is a token or an account.
type Holder struct {
	team.Caller
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Expired says whether its time has run out.
func (h Holder) Expired() bool { return !h.ExpiresAt.IsZero() && !time.Now().Before(h.ExpiresAt) }

// write logs the action in the same transaction, with the holder that change returns as its subject.
func (r Registry) write(ctx context.Context, action string, change func(*store.Tx) (Holder, error)) (h Holder, err error) {
	err = r.Store.UpdateProject(ctx, store.NoProject, func(tx *store.Tx) (err error) {
		if h, err = change(tx); err != nil {
			return err
		}
		by := team.CallerOf(ctx)
		if by.Name == "" {
			by = h.Caller
		}
		return team.Log(tx, team.Event{By: by.Name, ByID: by.ID, Action: action, Subject: h.ID + " " + h.Name + ": " + h.Roles()})
	})
	return h, err
}

// Roles says in words what it may do.
func (h Holder) Roles() string {
	var roles []string
	for project, role := range h.Grants {
		if project == team.EveryProject {
			project = "every project"
		}
		roles = append(roles, string(role)+" in "+project)
	}
	if slices.Sort(roles); roles == nil {
		return "no role"
	}
	return strings.Join(roles, ", ")
}

// grantsOf gives a role in some projects, or with none named in all.
func grantsOf(role team.Role, projects []string) (team.Grants, error) {
	if !slices.Contains(team.Roles(), role) {
		return nil, fault.Errorf("there is no role %q; give one of %v", role, team.Roles())
	}
	if len(projects) == 0 {
		return team.Grants{team.EveryProject: role}, nil
	}
	grants := team.Grants{}
	for _, project := range projects {
		if project = team.ProjectName(project); project == "" {
			return nil, fault.Errorf("a project's name is empty; give its origin, such as github.com/OWNER/NAME")
		} else if strings.Contains(project, ",") {
			return nil, fault.Errorf("%q is a list; give --project once for each project", project)
		}
		grants[project] = role
	}
	return grants, nil
}

// CreateToken returns the secret, which cannot be had again. With a life of 0 it does not expire.
func (r Registry) CreateToken(ctx context.Context, name string, role team.Role, projects []string, life time.Duration) (secret string, h Holder, err error) {
	secret = team.TokenPrefix + string(role) + "_" + rand.Text()
	hash, now := digest.Bytes(secret), time.Now().UTC()
	h = Holder{Caller: team.Caller{ID: hash[:idLength], Name: name}, CreatedAt: now}
	if h.Grants, err = grantsOf(role, projects); err != nil {
		return "", h, err
	}
	if name == "" {
		h.Name = "token " + h.ID
	}
	if life > 0 {
		h.ExpiresAt = now.Add(life)
	}
	_, err = r.write(ctx, "token/create", func(tx *store.Tx) (Holder, error) {
		all, err := holders(tx, tokenPrefix)
		if other := h.namesakeIn(all); other != "" {
			return h, fault.Errorf("%q already names the token %s; give another name, or revoke that one first", h.Name, other)
		}
		return h, errors.Join(err, store.PutJSON(tx, tokenPrefix+hash, h))
	})
	return secret, h, err
}

// Lend gives use a token that has no role, and that ends when use returns. Only a server on this store knows it.
func (r Registry) Lend(ctx context.Context, use func(secret string)) error {
	secret, now := team.TokenPrefix+rand.Text(), time.Now().UTC()
	hash := digest.Bytes(secret)
	h := Holder{Caller: team.Caller{ID: hash[:idLength], Name: "probe " + hash[:idLength]}, CreatedAt: now, ExpiresAt: now.Add(time.Hour)}
	if err := r.Store.UpdateProject(ctx, store.NoProject, func(tx *store.Tx) error { return store.PutJSON(tx, tokenPrefix+hash, h) }); err != nil {
		return err
	}
	use(secret)
	return r.Store.UpdateProject(context.WithoutCancel(ctx), store.NoProject, func(tx *store.Tx) error { return tx.Delete(tokenPrefix + hash) })
}

// namesakeIn is the id of another holder that its name means, or "".
func (h Holder) namesakeIn(all map[string]Holder) string {
	for _, other := range all {
		if other.ID != h.ID && (other.Name == h.Name || other.ID == h.Name) {
			return other.ID
		}
	}
	return ""
}

// RevokeToken ends a token, given its id, its name or itself, and every sign-in with it.
func (r Registry) RevokeToken(ctx context.Context, name string) (Holder, error) {
	if strings.HasPrefix(name, team.TokenPrefix) {
		name = digest.Bytes(name)[:idLength]
	}
	return r.write(ctx, "token/revoke", func(tx *store.Tx) (Holder, error) {
		key, h, err := find(tx, tokenPrefix, "token", name)
		if err != nil {
			return h, err
		}
		return h, errors.Join(tx.Delete(key), tx.Set(settledPrefix+key, nil))
	})
}

// Grant gives an account a role in some projects, or in all. The role "none" takes it away: with no project named, everywhere.
func (r Registry) Grant(ctx context.Context, name string, role team.Role, projects []string) (Holder, error) {
	return r.write(ctx, "account/grant", func(tx *store.Tx) (Holder, error) {
		key, h, err := find(tx, accountPrefix, "account", name)
		if err != nil {
			return h, err
		}
		if role == "none" {
			for _, project := range projects {
				if project = team.ProjectName(project); h.Grants.In(project) == "" {
					return h, fault.Errorf("%q has no role in %q to take away, and nothing was changed; it has: %s", h.Name, project, h.Roles())
				}
			}
			maps.DeleteFunc(h.Grants, func(project string, _ team.Role) bool {
				return len(projects) == 0 || slices.ContainsFunc(projects, func(named string) bool { return team.ProjectName(named) == project })
			})
		} else if grants, err := grantsOf(role, projects); err != nil {
			return h, err
		} else {
			maps.Copy(h.Grants, grants)
		}
		if all := h.Grants[team.EveryProject]; len(projects) > 0 && slices.Index(team.Roles(), role) < slices.Index(team.Roles(), all) {
			return h, fault.Errorf("%q is %s in every project, and cannot be less in one; take that away with --role none and no --project, then grant each project", h.Name, all)
		}
		return h, errors.Join(store.PutJSON(tx, key, h), tx.Set(settledPrefix+key, nil))
	})
}

// Restorer writes a backup's records, in the order of their keys. It gives back no access that was taken away, here or there,
// and no sign-in, as any may have ended since.
func Restorer(tx *store.Tx) (restore func(key string, value []byte) error, err error) {
	isSettled := lists.Set(slices.Collect(tx.Scan(store.Range{Prefix: settledPrefix})))
	own, err := holders(tx, tokenPrefix)
	return func(key string, value []byte) error {
		if isSettled[settledPrefix+key] || strings.HasPrefix(key, signInPrefix) {
			return nil
		}
		err := tx.Set(key, value)
		if hash, isRevoked := strings.CutPrefix(key, settledPrefix+tokenPrefix); isRevoked {
			delete(own, tokenPrefix+hash)
			return errors.Join(err, tx.Delete(tokenPrefix+hash))
		} else if strings.HasPrefix(key, tokenPrefix) {
			if h, _ := store.GetJSON[Holder](tx, key); h.namesakeIn(own) != "" { // What cannot be read has no name.
				return fault.Errorf("%q names a token of the backup and another here, and nothing was imported; run 'qa-orch token revoke %s' first", h.Name, h.namesakeIn(own))
			}
		}
		return err
	}, err
}

// find takes an id before a name, as people choose their own names.
func find(tx *store.Tx, prefix, kind, name string) (key string, h Holder, err error) {
	all, err := holders(tx, prefix)
	var named []string
	for key, h := range all {
		if h.ID == name {
			return key, h, err
		} else if h.Name == name {
			named = append(named, key)
		}
	}
	if err == nil && len(named) != 1 {
		err = fault.Errorf("%q names %d %ss; give an id from 'qa-orch %[3]s list'", name, len(named), kind)
	}
	if err != nil {
		return "", h, err
	}
	return named[0], all[named[0]], nil
}

func holders(tx *store.Tx, prefix string) (all map[string]Holder, err error) {
	all = map[string]Holder{}
	for key := range tx.Scan(store.Range{Prefix: prefix}) {
		if all[key], err = store.GetJSON[Holder](tx, key); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Tokens lists the tokens, the oldest first.
func (r Registry) Tokens(ctx context.Context) ([]Holder, error) { return r.list(ctx, tokenPrefix) }

// Accounts lists those who have signed in through the provider, the oldest first.
func (r Registry) Accounts(ctx context.Context) ([]Holder, error) { return r.list(ctx, accountPrefix) }

func (r Registry) list(ctx context.Context, prefix string) (list []Holder, err error) {
	err = r.Store.View(ctx, func(tx *store.Tx) error {
		all, err := holders(tx, prefix)
		list = slices.AppendSeq([]Holder{}, maps.Values(all))
		return err
	})
	slices.SortFunc(list, func(a, b Holder) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return list, err
}
