package access

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/qa-orch/qa-orch/core/store"
	"github.com/qa-orch/qa-orch/core/team"
	"github.com/qa-orch/qa-orch/evidence/base/digest"
)

// signIn names its holder's record, so that it ends with a token and follows an account's roles.
type signIn struct {
	Holder    string    `json:"holder"`
	ExpiresAt time.Time `json:"expires_at"`
}

func holderAt(tx *store.Tx, key string) (Holder, error) {
	h, err := store.GetJSON[Holder](tx, key)
	if errors.Is(err, store.ErrNotFound) || h.Expired() {
		return Holder{}, ErrUnknown
	}
	return h, err
}

func signedIn(tx *store.Tx, cookie string) (Holder, error) {
	s, err := store.GetJSON[signIn](tx, signInPrefix+digest.Bytes(cookie))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Holder{}, err
	} else if !time.Now().Before(s.ExpiresAt) {
		return Holder{}, ErrUnknown
	}
	return holderAt(tx, s.Holder)
}

// Identify returns the holder of the token or, where that is empty, of the cookie.
func (r Registry) Identify(ctx context.Context, token, cookie string) (h Holder, err error) {
	if token == "" && cookie == "" {
		return h, ErrUnknown
	}
	err = r.Store.View(ctx, func(tx *store.Tx) (err error) {
		if token != "" {
			h, err = holderAt(tx, tokenPrefix+digest.Bytes(token))
		} else {
			h, err = signedIn(tx, cookie)
		}
		return err
	})
	return h, err
}

// SignInWithToken returns a cookie that stands for the token.
func (r Registry) SignInWithToken(ctx context.Context, token string) (cookie string, err error) {
	key := tokenPrefix + digest.Bytes(token)
	return r.signIn(ctx, key, func(tx *store.Tx) (Holder, error) { return holderAt(tx, key) })
}

// SignInWithAccount returns a cookie for one whom a provider has vouched for. A new account has no role.
func (r Registry) SignInWithAccount(ctx context.Context, issuer, subject, name string) (cookie string, err error) {
	id := digest.JSON([]string{issuer, subject})[:2*idLength]
	return r.signIn(ctx, accountPrefix+id, func(tx *store.Tx) (Holder, error) {
		h, err := holderAt(tx, accountPrefix+id)
		if errors.Is(err, ErrUnknown) {
			h = Holder{Caller: team.Caller{ID: id, Grants: team.Grants{}}, CreatedAt: time.Now().UTC()}
		} else if err != nil {
			return h, err
		}
		h.Name = name
		return h, store.PutJSON(tx, accountPrefix+id, h)
	})
}

func (r Registry) signIn(ctx context.Context, key string, holder func(*store.Tx) (Holder, error)) (cookie string, err error) {
	cookie = rand.Text()
	_, err = r.write(ctx, "sign-in", func(tx *store.Tx) (Holder, error) {
		h, err := holder(tx)
		if err != nil {
			return h, err
		}
		return h, store.PutJSON(tx, signInPrefix+digest.Bytes(cookie), signIn{key, time.Now().Add(SignInLife)})
	})
	return cookie, err
}

// Refused logs a sign-in that failed.
func (r Registry) Refused(ctx context.Context, address, why string) error {
	return r.Store.UpdateProject(ctx, store.NoProject, func(tx *store.Tx) error {
		return team.Log(tx, team.Event{By: address, Action: "sign-in/refused", Subject: why})
	})
}

// SignOut ends a cookie.
func (r Registry) SignOut(ctx context.Context, cookie string) error {
	_, err := r.write(ctx, "sign-out", func(tx *store.Tx) (Holder, error) {
		h, err := signedIn(tx, cookie)
		return h, errors.Join(err, tx.Delete(signInPrefix+digest.Bytes(cookie)))
	})
	return err
}

// Sweep removes the sign-ins that have expired.
func (r Registry) Sweep(ctx context.Context, now time.Time) error {
	return r.Store.UpdateProject(ctx, store.NoProject, func(tx *store.Tx) (err error) {
		for key := range tx.Scan(store.Range{Prefix: signInPrefix}) {
			s, getErr := store.GetJSON[signIn](tx, key)
			if err = errors.Join(err, getErr); s.ExpiresAt.Before(now) {
				err = errors.Join(err, tx.Delete(key))
			}
		}
		return err
	})
}
