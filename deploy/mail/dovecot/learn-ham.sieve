require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment"];

# Emptying Junk is no sign that its mail was wanted.
if not environment :is "imap.mailbox" ["Trash", "Junk", "Deleted Items", "Deleted Messages"] {
  pipe :copy "learn" ["ham"];
}
