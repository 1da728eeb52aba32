# shellcheck shell=bash
# Other Debian systems, in folders outside the checkout. They need root.
# shellcheck source=test/subjects/checking.sh
source "$(dirname "${BASH_SOURCE[0]}")/../subjects/checking.sh"

# shellcheck disable=SC2034 # For the scripts that source this.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# bootstrap RELEASE FOLDER: a fresh one, from the machine's own mirror.
bootstrap() {
  local mirror
  rm -rf "$2"
  # shellcheck disable=SC2016 # apt expands this.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  debootstrap --variant=minbase "$1" "$2" "$mirror" >/dev/null
  cp -aT /etc/apt/apt.conf.d "$2/etc/apt/apt.conf.d"
  cp /etc/hosts "$2/etc"
}

# enter FOLDER SHARED COMMAND...: runs it there, with the folder SHARED at its own path.
# Not by chroot, under which Linux allows no user namespace.
enter() {
  # shellcheck disable=SC2016 # That shell expands these.
  unshare --mount bash -ec 'mount --bind "$1" "$1"
    for folder in /proc /dev /sys "$2"; do
      mkdir -p "$1$folder" "$1/former"
      mount --rbind "$folder" "$1$folder"
    done
    cd "$1"; pivot_root . former; umount -l /former; cd "$2"
    exec env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "${@:3}"' - "$@"
}
