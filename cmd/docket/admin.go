package main

import (
	"context"
	"fmt"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/queries"
)

type migrateCommand struct{ databaseFlags }

func (c migrateCommand) Run(ctx context.Context) error {
	return c.withStore(ctx, func(*queries.Store) error {
		fmt.Println("The schema is up to date.")
		return nil
	})
}

type tokenCommand struct {
	databaseFlags
	Name string `default:"Command line" help:"The name that the token's changes are logged under."`
}

func (c tokenCommand) Run(ctx context.Context) error {
	return c.withStore(ctx, func(store *queries.Store) error {
		token, err := accounts.New(store).CreateToken(ctx, access.Operator(), nil, c.Name, access.RoleOwner)
		if err == nil {
			fmt.Println(token)
		}
		return err
	})
}

type loginLinkCommand struct {
	databaseFlags
	addressFlags
	Email string `arg:"" help:"The user's email."`
}

func (c loginLinkCommand) Run(ctx context.Context) error {
	publicURL, err := c.publicURL()
	if err != nil {
		return err
	}
	return c.withStore(ctx, func(store *queries.Store) error {
		secret, err := accounts.New(store).LoginLink(ctx, c.Email)
		if err == nil {
			fmt.Println(publicURL + "/login/" + secret)
		}
		return err
	})
}
