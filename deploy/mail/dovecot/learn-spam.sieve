require ["vnd.dovecot.pipe", "copy"];

pipe :copy "learn" ["spam"];
