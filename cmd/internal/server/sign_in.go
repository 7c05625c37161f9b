package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/qa-orch/qa-orch/cmd/internal/server/access"
	"github.com/qa-orch/qa-orch/cmd/internal/server/pages"
)

const (
	signInCookie = "qa_orch_sign_in"
	// attemptCookie ties the provider's answer to the browser that asked. Its name ends in the state, so that each tab has its own.
	attemptCookie = "qa_orch_attempt_"
	providerLimit = 20 * time.Second
)

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes the cookie where its life is negative.
func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.origin(r), "https:"),
	})
}

// signIn ends an attempt, whose outcome goes to the audit log either way.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request, next, refusal string, attempt func() (cookie string, err error)) error {
	if err := s.strangers.admit(addressOf(r)); err != nil {
		return err
	}
	cookie, err := attempt()
	if err == nil {
		s.setCookie(w, r, signInCookie, cookie, access.SignInLife)
		pages.Redirect(w, next)
	} else if errors.Is(err, access.ErrUnknown) {
		if err = s.access.Refused(r.Context(), addressOf(r), refusal); err == nil {
			s.pages.SignIn(w, r, next, refusal)
		}
	}
	return err
}

func (s *Server) signInWithToken(w http.ResponseWriter, r *http.Request) error {
	return s.signIn(w, r, r.PostFormValue("next"), "That token is unknown, revoked or expired.", func() (string, error) {
		return s.access.SignInWithToken(r.Context(), strings.TrimSpace(r.PostFormValue("token")))
	})
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := s.access.SignOut(r.Context(), cookieValue(r, signInCookie)); err != nil {
		return err
	}
	s.setCookie(w, r, signInCookie, "", -time.Hour)
	pages.Redirect(w, "/")
	return nil
}

// provider is asked for each sign-in, so that the server starts and runs while it is down.
func (s *Server) provider(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, s.OIDCIssuer)
	if err != nil {
		return nil, nil, err
	}
	return provider, &oauth2.Config{
		ClientID: s.OIDCClientID, ClientSecret: s.OIDCSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.origin(nil) + "/oidc/callback", Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}, nil
}

func (s *Server) startOIDC(w http.ResponseWriter, r *http.Request) error {
	// The cookie must be of the host that the provider sends people back to. A proxy may hide that name, so they go there only once.
	if r.Host != s.public.Host && r.FormValue("moved") == "" {
		http.Redirect(w, r, s.origin(nil)+"/oidc/start?moved=1&next="+url.QueryEscape(r.FormValue("next")), http.StatusSeeOther)
		return nil
	}
	if err := s.strangers.admit(addressOf(r)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerLimit)
	defer cancel()
	_, config, err := s.provider(ctx)
	if err != nil {
		s.Log.Error("the provider failed", "error", err)
		s.pages.SignIn(w, r, r.FormValue("next"), "The provider cannot be used; the server's log says why.")
		return nil
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {r.FormValue("next")}}
	s.setCookie(w, r, attemptCookie+state, attempt.Encode(), 10*time.Minute)
	http.Redirect(w, r, config.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
	return nil
}

func (s *Server) finishOIDC(w http.ResponseWriter, r *http.Request) error {
	cookie := attemptCookie + r.FormValue("state")
	attempt, _ := url.ParseQuery(cookieValue(r, cookie)) // A damaged one has no state.
	s.setCookie(w, r, cookie, "", -time.Hour)
	return s.signIn(w, r, attempt.Get("next"), "The provider did not confirm the sign-in; try again.", func() (string, error) {
		token, name, err := s.vouchedFor(r, attempt)
		if err != nil {
			s.Log.Warn("a sign-in through the provider failed", "error", err)
			return "", access.ErrUnknown
		}
		return s.access.SignInWithAccount(r.Context(), token.Issuer, token.Subject, name)
	})
}

func (s *Server) vouchedFor(r *http.Request, attempt url.Values) (token *oidc.IDToken, name string, err error) {
	if state := attempt.Get("state"); state == "" || r.FormValue("state") != state || r.FormValue("code") == "" {
		return nil, "", fmt.Errorf("the answer has no code, or is to another browser's request (%.100q)", r.FormValue("error"))
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerLimit)
	defer cancel()
	provider, config, err := s.provider(ctx)
	if err != nil {
		return nil, "", err
	}
	granted, err := config.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		return nil, "", err
	}
	signed, _ := granted.Extra("id_token").(string)
	if token, err = provider.Verifier(&oidc.Config{ClientID: s.OIDCClientID}).Verify(ctx, signed); err != nil {
		return nil, "", err
	} else if token.Nonce != attempt.Get("nonce") || token.Subject == "" {
		return nil, "", errors.New("the ID token is for another request")
	}
	var claims struct {
		Username string `json:"preferred_username"`
		Email    string `json:"email"`
	}
	err = token.Claims(&claims)
	return token, fmt.Sprintf("%.100s", cmp.Or(claims.Username, claims.Email, token.Subject)), err
}
