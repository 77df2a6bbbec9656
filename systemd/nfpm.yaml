# Read by build-deb, which sets the variables and runs it in a folder of built files.
name: whatsnew
version: ${VERSION}
version_schema: none
arch: ${GOARCH}
section: web
priority: optional
maintainer: ${MAINTAINER}
description: |
  daemon that watches web sites and reports what is new
  whatsnew crawls a site politely, keeps every version of every page in
  PostgreSQL, and tells people what is new, changed, moved or gone, by email
  digest or webhook.
depends:
  - ca-certificates
  - systemd | systemd-standalone-sysusers | systemd-sysusers
recommends:
  - postgresql
suggests:
  - chromium
umask: 0o022
contents:
  - {src: whatsnew, dst: /usr/bin/whatsnew, file_info: {mode: 0o755}}
  - {src: whatsnew.service, dst: /lib/systemd/system/whatsnew.service}
  - {src: whatsnew.sysusers, dst: /usr/lib/sysusers.d/whatsnew.conf}
  - {dst: /etc/whatsnew, type: dir}
  - {src: config.example.yaml, dst: /usr/share/whatsnew/config.example.yaml}
  - {src: chromium.conf, dst: /usr/share/whatsnew/chromium.conf}
  - {src: README.md, dst: /usr/share/doc/whatsnew/README.md}
  - {src: CHANGELOG.md, dst: /usr/share/doc/whatsnew/CHANGELOG.md}
  - {src: LICENSE.cldr, dst: /usr/share/doc/whatsnew/LICENSE.cldr}
  - {src: docs, dst: /usr/share/doc/whatsnew/docs, type: tree}
  - {src: whatsnew.1.gz, dst: /usr/share/man/man1/whatsnew.1.gz}
  - {src: completions.bash, dst: /usr/share/bash-completion/completions/whatsnew}
  - {src: completions.zsh, dst: /usr/share/zsh/vendor-completions/_whatsnew}
  - {src: completions.fish, dst: /usr/share/fish/vendor_completions.d/whatsnew.fish}
scripts:
  postinstall: postinst
  preremove: prerm
  postremove: postrm
