package git

import "context"

// CommitFolders makes a bare repository with one commit for each folder, in turn. All paths are absolute.
func CommitFolders(ctx context.Context, repository string, folders []string) error {
	r := runner{env: environment()}.with("GIT_DIR="+repository, "GIT_CONFIG_GLOBAL="+nullDevice, "GIT_CONFIG_NOSYSTEM=1").
		withSettings("user.name", "qa-orch", "user.email", "qa-orch@example.com")
	_, err := r.feed(ctx, "", "init", "--bare", "--template=")
	for _, folder := range folders {
		inFolder := runner{folder, r.with("GIT_WORK_TREE=" + folder).env}
		if err == nil {
			_, err = inFolder.feed(ctx, "", "add", "--all", "--force")
		}
		if err == nil {
			_, err = inFolder.feed(ctx, "", "commit", "--allow-empty", "--message=folder")
		}
	}
	return err
}
