# uptake's hook for every repository. `uptake init --global` writes this file anew, and
# `uptake uninstall --global` removes it. Its argument is the moment in the conversation.
#
# It only spares Python's start where there is nothing to do, and so uses the shell's builtins. Python decides.

# {facts}
moment=$1

# Set $git to git's folder for the repository around the folder $1.
find_git() {
    folder=$1
    until [ -f "$folder/.git/HEAD" ] || [ -f "$folder/.git" ]; do
        [ -d "$folder/.." ] && ! [ "$folder" -ef "$folder/.." ] || return 1
        folder=$folder/..
    done
    git=$folder/.git
    [ -f "$git" ] && follow "$git" "$folder"
    [ -f "$git/commondir" ] && follow "$git/commondir" "$git"
    [ -O "$git" ]
}

# Set $git to the path in the file $1, which may be relative to $2.
follow() {
    IFS= read -r git <"$1"
    git=${git#gitdir: }
    git=${git%[[:cntrl:]]}
    case $git in /* | ?:*) ;; *) git=$2/$git ;; esac
}

run() {
    [ "$moment" = "$offer_at" ] && set -- --offer
    exec "$python" -I -c 'import uptake.hooks.__main__' "$agent" --user "$@"
}

# The event is read to its end, or the client would write to a closed pipe.
idle() {
    exec cat >/dev/null
}

[ -x "$python" ] || idle
state='' session=''
if ! find_git "${launched:-.}"; then
    state=nowhere
elif [ -f "$git/uptake-consent" ]; then
    read -r state session <"$git/uptake-consent"
fi

case $state:$moment in
    yes:before_tool) [ -e "$git/uptake/has-checks" ] || [ -e "$personal" ] || idle; run ;;
    yes:* | ":$offer_at") run ;;
    :start) [ -e "$git/uptake/record.db" ] && run ;; # `uptake init` may have run before there was a note
    *:prompt | open:turn_end)
        # Python is wanted for one of uptake's commands, and for what follows the offer in its session.
        event=$(cat)
        case $state:$event in
            open:*"$session"* | shown:*"$session"* | *'"prompt"'*uptake[:-]*) printf %s "$event" | run ;;
        esac
        exit
        ;;
esac
idle
