// SPDX-License-Identifier: MIT
/* Users, from /etc/passwd. */
#include <errno.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELDS 7

/* A user by name, or by id if @name is NULL. */
struct query {
	const char *name;
	uid_t id;
};

static bool parse_id(const char *text, unsigned int *id)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	*id = value;
	return *text && !*end && *id == value;
}

static bool parse_line(char *line, struct passwd *user)
{
	char *fields[FIELDS];

	line[strcspn(line, "\r\n")] = 0;
	for (int i = 0; i < FIELDS; i++)
		fields[i] = strsep(&line, ":");
	*user = (struct passwd){ .pw_name = fields[0],
				 .pw_passwd = fields[1],
				 .pw_gecos = fields[4],
				 .pw_dir = fields[5],
				 .pw_shell = fields[6] };
	return user->pw_shell && parse_id(fields[2], &user->pw_uid) &&
	       parse_id(fields[3], &user->pw_gid);
}

/* Returns 0 or an errno such as ENOENT. @user points into *@line, which the caller frees. */
static int look_up(struct query query, struct passwd *user, char **line)
{
	FILE *file = fopen("/etc/passwd", "re");
	int err = ENOENT;
	size_t size = 0;

	*line = NULL;
	if (!file)
		return errno;
	while (err && getline(line, &size, file) > 0)
		if (parse_line(*line, user) &&
		    (query.name ? !strcmp(query.name, user->pw_name) : query.id == user->pw_uid))
			err = 0;
	if (err && !feof(file))
		err = errno;
	fclose(file);
	return err;
}

static struct passwd *look_up_shared(struct query query)
{
	static struct passwd user;
	static char *line;
	int saved = errno, err;

	free(line);
	err = look_up(query, &user, &line);
	errno = err && err != ENOENT ? err : saved;
	return err ? NULL : &user;
}

static int look_up_into(struct query query, struct passwd *user, char *buffer, size_t size,
			struct passwd **result)
{
	char **strings[] = { &user->pw_name, &user->pw_passwd, &user->pw_gecos, &user->pw_dir,
			     &user->pw_shell };
	char *line;
	int err = look_up(query, user, &line);
	size_t used = err ? 0 : strchr(user->pw_shell, 0) + 1 - line;

	if (used > size)
		err = ERANGE;
	if (!err) {
		memcpy(buffer, line, used);
		for (size_t i = 0; i < sizeof(strings) / sizeof(*strings); i++)
			*strings[i] = buffer + (*strings[i] - line);
	}
	free(line);
	*result = err ? NULL : user;
	return err == ENOENT ? 0 : err;
}

struct passwd *getpwnam(const char *name)
{
	return look_up_shared((struct query){ .name = name });
}

struct passwd *getpwuid(uid_t id)
{
	return look_up_shared((struct query){ .id = id });
}

int getpwnam_r(const char *name, struct passwd *user, char *buffer, size_t size,
	       struct passwd **result)
{
	return look_up_into((struct query){ .name = name }, user, buffer, size, result);
}

int getpwuid_r(uid_t id, struct passwd *user, char *buffer, size_t size, struct passwd **result)
{
	return look_up_into((struct query){ .id = id }, user, buffer, size, result);
}
