package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"time"

	"docket/db"
	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/issues"
	"docket/web"
)

func compareInserts() {
	const n, agents = 50_000, 100
	river := func() int {
		p := newPeer(agents, 1, true, nil)
		defer p.drop()
		began := time.Now()
		p.file(n, agents)
		return perSecond(n, began)
	}
	docket := func(insert func(company)) func() int {
		return func() int {
			c := newCompany(agents, 1)
			defer c.drop()
			began := time.Now()
			insert(c)
			return perSecond(n, began)
		}
	}
	compare("One INSERT of 50,000", docket(func(c company) { c.file(n, "", "") }), river)
	compare("Five batches of 10,000 through the API", docket(func(c company) {
		listener := db.NewListener(c.DB)
		site := httptest.NewServer(must(web.New(c.store, listener, web.Config{PublicURL: "http://bench"})))
		defer site.Close()
		caller := client{url: site.URL, token: must(accounts.New(c.store).CreateToken(ctx, owner, nil, "Bench", access.RoleOwner))}
		for batch := range n / issues.MaxBatch {
			drafts := make([]string, issues.MaxBatch)
			for i := range drafts {
				drafts[i] = fmt.Sprintf(`{"title": "Review the checkout report %d", "assigned_agent_id": "%s", "priority": %d}`, batch*len(drafts)+i, c.agents[i%agents], 1+i/agents%4)
			}
			caller.do("/api/companies/"+c.id.String()+"/issues/batch", `{"issues": [`+strings.Join(drafts, ",")+`]}`)
		}
	}), river)
}
