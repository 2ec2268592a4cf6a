#!/bin/bash
# Starts launchpadd, which runs R, and sqlservr. When either ends, it stops the other and fails.
set -euo pipefail

# Tests give a folder that stands for /.
root=${LINEAGE_ROOT:-}
programs=$root/opt/mssql/bin
data=$root/var/opt/mssql
r_user=mssql_launchpadd

refuse() {
    echo "$1" >&2
    exit 1
}

check_variables() {
    [[ ${ACCEPT_EULA:-} == [Yy]* ]] || refuse "Set ACCEPT_EULA=Y if you accept the SQL Server licence."
    [[ ${ACCEPT_EULA_ML:-} == [Yy]* ]] ||
        refuse "Set ACCEPT_EULA_ML=Y if you accept the Machine Learning Services licence."
    [[ -n ${MSSQL_SA_PASSWORD:-} ]] || refuse "Set MSSQL_SA_PASSWORD. There is no built-in password."
}

# At every start, because the settings file is on the data volume.
configure() {
    "$programs/mssql-conf" set EULA accepteulaml Y
    "$programs/mssql-conf" set extensibility rbinpath /usr/local/lib/R/bin/R
    "$programs/mssql-conf" set extensibility datadirectories /usr/local/lib/R
}

clear_old_sessions() {
    local folder
    for folder in "$root"/var/opt/mssql-extensibility/{data,sandboxes}; do
        [[ ! -d $folder ]] || find "$folder" -mindepth 1 -delete
    done
}

# The folder is the user's. An access list lets R in without a change of owner, and its default keeps
# the files of each open to the other. Docker Desktop's shares have no such lists, and need none.
share_images() {
    local images=$data/images owner
    mkdir -p "$images"
    chmod o+x "$data"
    owner=$(stat -c %u "$images")
    if ! setfacl -m "u:$r_user:rwx,d:u:$r_user:rwx,d:u:$owner:rwx" "$images"; then
        echo "Could not give R access to $images. It can write there only if everyone can." >&2
    elif [[ -f $images/.lineage-pages ]]; then
        # The record of an earlier local render is older than the default.
        setfacl -P -m "u:$r_user:rw" "$images/.lineage-pages" || true
    fi
}

# Not runuser, which kills its child two seconds after a stop signal: too soon for a checkpoint.
become() {
    local user=$1 group home
    shift
    IFS=: read -r _ _ _ group _ home _ < <(getent passwd "$user")
    HOME=$home USER=$user LOGNAME=$user exec setpriv --reuid "$user" --regid "$group" --init-groups "$@"
}

supervise() {
    local services=() stopping="" status=0
    trap 'stopping=yes; kill "${services[@]}" 2>/dev/null || true' TERM INT
    # launchpadd's sandbox needs cgroup v1, which today's hosts lack. R has no use for the password.
    become "$r_user" env -u MSSQL_SA_PASSWORD "$programs/launchpadd" -usens=false -usesameuser=true &
    services+=($!)
    become mssql "$programs/sqlservr" &
    services+=($!)

    # Unlike `wait -n`, this also sees a service that ended before the wait began.
    while [[ -z $stopping ]] && kill -0 "${services[0]}" 2>/dev/null && kill -0 "${services[1]}" 2>/dev/null; do
        sleep 0.5 || true
    done
    if [[ -z $stopping ]]; then
        kill -0 "${services[0]}" 2>/dev/null || echo "launchpadd ended, so the container stops." >&2
        kill -0 "${services[1]}" 2>/dev/null || echo "sqlservr ended, so the container stops." >&2
        status=1
    fi
    kill "${services[@]}" 2>/dev/null || true
    until wait; do :; done
    return "$status"
}

check_variables
configure
clear_old_sessions
share_images
supervise
