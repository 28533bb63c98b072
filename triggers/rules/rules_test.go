package rules_test

import (
	"strings"
	"testing"

	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers/rules"
)

// gatesOf names the default gates for which fires is true.
func gatesOf(t *testing.T, fires func(*rules.Rules) (string, bool)) string {
	t.Helper()
	p, err := policies.ParsePolicy(policies.File{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, name := range p.GateNames() {
		if _, ok := fires(rules.New(p.Gates[name])); ok {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestDefaultPaths(t *testing.T) {
	t.Parallel()
	for want, paths := range map[string]string{
		"dba": `drizzle/0001_init.sql db/001_init.sql db/migrate/20240101_add_users.rb db/schema.rb db/structure.sql shop/migrations/0002_order.py prisma/schema.prisma
			prisma/migrations/2024_init/migration.sql src/main/resources/db/migration/V1__init.sql sql/V2_1__more.sql sql/R__views.sql
			alembic/versions/ab12.py Data/Migrations/Init.cs store/0001_users.up.sql src/db/schema.ts`,
		"ops": `Dockerfile serverless.yml scripts/deploy.sh api/Dockerfile.prod build/app.dockerfile docker-compose.override.yml compose.yaml main.tf envs/prod.tfvars
			charts/api/values.yaml charts/api/templates/_helpers.tpl api/Chart.yaml k8s/service.yaml apps/base/kustomization.yaml
			clusters/prod/flux-system/gotk-sync.yaml .github/workflows/deploy-prod.yml .github/workflows/cd.yml config/deploy.rb infra/stack.ts`,
		"security": `auth/k.go internal/auth/session.go auth.go auth_test.go lib/user_auth.rb src/AuthService.java src/authGuard.ts
			src/JwtFilter.java pkg/oauth2/client.go app/controllers/sessions_controller.rb config/credentials.yml.enc config/master.key
			certs/server.pem .env .env.production lib/encryption.py src/crypto/aes.rs export/pii_fields.py src/Authorizer.kt`,
		"dba security": `auth/migrations/0001_initial.py`,
		"ops security": `k8s/secret.yaml`,
		"": `author.go authors/list.go src/AuthorCard.tsx src/CoAuthor.java authority.go tokenizer.go lexer/token.go keyboard.go secretary.rb
			cryptogram.py README.md SECURITY.md docs/auth/guide.md db/migrations/README.md .env.example queries/report.sql schema.json
			.github/workflows/test.yml src/charts/Bar.tsx charts/bar.js src/deployment.go composer.json AUTHORS go.mod`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := gatesOf(t, func(r *rules.Rules) (string, bool) { return r.Path(path) }); got != want {
				t.Errorf("%s is in %q, want %q", path, got, want)
			}
		}
	}
}

func TestDefaultContent(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"CREATE INDEX users_email ON users (email);": "dba",
		"alter table t enable row level security":    "dba",
		"    add_index :users, :email":               "dba",
		"-----BEGIN OPENSSH " + "PRIVATE KEY-----":   "security",
		`password = "correct-horse"`:                 "security",
		"hash := bcrypt.GenerateFromPassword(p, 12)": "security",
		"user.date_of_birth = form.value":            "security",
		"kind: Deployment":                           "ops",
		"apiVersion: kustomize.toolkit.fluxcd.io/v1": "ops",
		`resource "aws_s3_bucket" "logs" {`:          "ops",
		"author := post.Author":                      "",
		"token := tokenizer.Next()":                  "",
		"index := createIndex(words)":                "",
		`<div className="lessons">`:                  "",
	} {
		if got := gatesOf(t, func(r *rules.Rules) (string, bool) { return r.Line("src/x", line) }); got != want {
			t.Errorf("%q is in %q, want %q", line, got, want)
		}
	}
	if got := gatesOf(t, func(r *rules.Rules) (string, bool) { return r.Line("notes.md", "CREATE INDEX i") }); got != "" {
		t.Errorf("an excluded file is in %q", got)
	}
}

func TestLineGivesNoSecretAway(t *testing.T) {
	t.Parallel()
	r := rules.New(policies.Gate{Content: []string{`password = "\w+`, `AKIA\w+`, `CREATE\s+INDEX`}})
	for line, want := range map[string]string{`password = "hunter22"`: "password", "AKIA" + "ABCDEFGHIJKLMNOP": "AKIA…", "CREATE  INDEX i": "CREATE INDEX"} {
		if got, _ := r.Line("x", line); got != want {
			t.Errorf("%q is labelled %q, want %q", line, got, want)
		}
	}
}

func TestLinksStandForFolders(t *testing.T) {
	t.Parallel()
	r := rules.New(policies.Gate{Paths: []string{"infra/prod/**", "**/db/migrate/*.rb", "*.sql", "*/secrets/**"}})
	for path, want := range map[string]bool{"infra": true, "infra/prod": true, "shop/db": true, "infra/dev": false, "vendor/lib": false, "bin": false} {
		if _, got := r.Link(path); got != want {
			t.Errorf("a link at %s: %t, want %t", path, got, want)
		}
	}
}
