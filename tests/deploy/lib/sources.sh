# shellcheck shell=bash

# copy_sources DESTINATION: the working tree, less what git ignores.
copy_sources() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard |
    tar --create --null --files-from - --ignore-failed-read | tar --extract --directory "$1"
}

# commit_all FOLDER: makes it a git repository with one commit.
commit_all() {
  git -C "$1" init --quiet
  git -C "$1" add --all
  git -C "$1" -c user.name=test -c user.email=test@localhost commit --quiet --message 'Add all'
}
