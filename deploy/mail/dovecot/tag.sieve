require ["vnd.dovecot.filter"];

filter "tag";
